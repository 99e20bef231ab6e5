"""From a name to pages: files, lists, archives and HTTP."""
