"""The resident agent: an assistant that is an ordinary agent account, built on `hearth.client` alone."""
