"""The forest: each site is predicted from the sites before it and from ancestry."""
