"""What suits and video trackers get wrong slowly: the root's path, and the heading of single sensors."""
