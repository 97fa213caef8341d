"""The live site, and the client that uploads to it. The site shares its sections and scripts with the report page."""
