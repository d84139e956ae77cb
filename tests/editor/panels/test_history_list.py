def test_a_click_jumps_to_a_step_and_a_new_edit_drops_the_undone_ones(user):
    scenes, steps = [user.scene], user.docks.history.list
    for key in ("H", "H", "Ctrl+D"):
        user.keys(key)
        scenes.append(user.scene)
    user.pick("Edit", "History")

    def texts():
        return [steps.item(row).text() for row in range(steps.count())]

    assert texts() == ["Start", "Hide", "Show", "Duplicate"]
    for row in (0, 3, 1):
        user.click(steps.visualItemRect(steps.item(row)).center(), on=steps.viewport())
        assert user.scene is scenes[row]
    user.keys("Ctrl+Y")
    assert steps.currentRow() == 2
    user.keys("Ctrl+L")
    assert texts() == ["Start", "Hide", "Show", "Lock"]


def test_renaming_brings_the_scene_list_back_to_the_front(user):
    user.pick("Edit", "History")
    assert not user.docks.scene_list.isVisible()
    user.keys("F2")
    assert user.docks.scene_list.isVisible()
