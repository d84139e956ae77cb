"""Tables of poses: CSV and TSV in many dialects, TUM, KITTI and EuRoC."""
