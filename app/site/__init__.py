"""The site: the same pages for `serve` and for `site`."""
