"""The study of Han, Zhang and Shao (2017): censored times with two scores."""
