"""The control room. It only shows the overviews of a `twin.control` session, and posts requests to it."""
