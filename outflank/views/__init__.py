"""The words and frames that the terminal, the report page and the site share."""
