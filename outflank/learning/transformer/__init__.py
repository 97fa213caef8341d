"""Language models of game records: training and sampling. Only training and `text_model` need PyTorch."""
