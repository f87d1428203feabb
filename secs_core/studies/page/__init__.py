"""The web page on which people vote: plain forms, with nothing from elsewhere."""
