"""The one runner of many pages: workers, hosts, the manifest, resuming and Ray."""
