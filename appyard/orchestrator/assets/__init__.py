"""The asset mirror: answers pages' requests for CDNs, fonts and images, from the host."""
