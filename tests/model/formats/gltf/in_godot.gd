# Run by Godot 3: the world pose of each node of move.glb, on the frames of its first 4 s.
extends SceneTree


func _init():
	var fps = float(Array(OS.get_cmdline_args())[-1].split("=")[1])
	var scene = load("res://move.glb").instance()
	var player = scene.get_node("AnimationPlayer")
	var clip = player.get_animation(player.get_animation_list()[0])
	var rows = {}
	for frame in int(4 * fps):
		for track in clip.get_track_count():
			var pose = clip.transform_track_interpolate(track, frame / fps)
			var node = scene.get_node(clip.track_get_path(track))
			node.transform = Transform(Basis(pose[1]), pose[0])
		record(scene, Transform(), frame / fps, rows)
	var file = File.new()
	file.open("res://played.json", File.WRITE)
	file.store_string(to_json(rows))
	file.close()
	scene.free()
	quit()


func record(node, above, time, rows):
	var world = above * node.transform
	var p = world.origin
	var q = world.basis.get_rotation_quat()
	rows[node.name] = rows.get(node.name, []) + [[time, p.x, p.y, p.z, q.x, q.y, q.z, q.w]]
	for child in node.get_children():
		if child is Spatial:
			record(child, world, time, rows)
