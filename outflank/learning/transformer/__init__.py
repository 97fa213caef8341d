"""Language models of game records: training, sampling and measuring. Only `fitting` and `text_model` need PyTorch."""
