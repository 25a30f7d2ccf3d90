"""Every screen of the window in turn, each with something to show."""

import json
import shutil

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QDialog, QTabBar

from kxen_desktop.store.root import DataRoot
from kxen_desktop.ui.file_links import open_file
from kxen_desktop.ui.transcript.controls import MessageAction
from tests.support.data import SAMPLES, calls, connect, pay, say, write, write_project_config
from tests.support.model_server import Call, Finish, Refuse

DIALOGS = (
    "connect_model",
    "options",
    "trust",
    "undo_rewind",
    "recently_deleted",
    "import_history",
    "shortcuts",
    "about",
    "palette",
    "choose_model",
    "notifications",
)


def furnish(root, server, workspace):
    """The user's own words are in Chinese, so any English on the screen is the app's."""
    directory = root.workspaces.open(workspace)
    connect(root, server.url)
    write_project_config(workspace, "[limits]\nglobal_concurrent = 2\n")
    root.settings.set_values(("limits",), daily_token_budget=500_000)
    write(workspace / ".agents/rules/风格.md", "用中文回答。")
    write(root.layout.personal / "notes/折扣.md", "折扣在结账时计算。")
    root.settings.network.set(proxy="manual", proxy_url="http://127.0.0.1:9")
    root.mcp.add({"a": {"command": "没有"}})
    damaged, with_goal, session = (root.sessions.create(directory).id for _ in range(3))
    root.sessions.rename(with_goal, "修正折扣")
    say(root, damaged, "结账页面打不开")
    root.fs.append(root.sessions.paths(damaged).log, b"{")
    for days_ago in range(9):
        pay(root, damaged, tokens=(9_000 + 3_100 * (days_ago % 4), 900), days_ago=days_ago)
    pay(root, damaged, tokens=None, days_ago=2)
    root.schedules.save(session, "0 9 1 * *", "总结上个月的问题", once=False)
    root.schedules.change(root.schedules.read()[0].id, lambda it: it.with_result(None))
    shutil.copytree(SAMPLES / "kxen-root/agent", root.layout / "agent")
    return session, damaged, with_goal


def tour(app, server, session, damaged, with_goal):
    """Yields each screen's name and its top-level widget."""
    window = app.window
    window.show_page(window.welcome)
    yield "welcome", window
    app.pick(with_goal)
    yield from _goal(app, server)
    yield from _team_and_workflow(app, server)
    yield from _bots(app, server)
    app.pick(session)
    yield "empty", window

    plan = [{"content": "找到原因", "status": "completed"}, {"content": "修正折扣"}]
    server.script("我先改一下。", Call("todo", todos=plan), Finish())
    server.script(Call("write", path="折扣.py", content="折扣 = 0.9\n"), Finish())
    server.script(Refuse(500, "出错"))
    app.send("请修正折扣")
    app.wait(lambda: app.chat.approval.pending and app.chat.approval.allow_button.isEnabled())
    app.send("然后运行测试")
    app.wait(lambda: app.chat.queue.rows)
    yield "approval", window
    app.click(app.chat.approval.allow_button)
    app.settle()
    yield "failure", window
    for name in ("show_changes", "show_branches"):
        getattr(window.commands, name).trigger()
        app.settle()
        yield name, window
    window.commands.show_branches.trigger()

    window.files.commit(session)
    yield from _dialog(app, "commit")
    open_file(window, "折扣.py", 1)
    yield from _window(app, "viewer")
    window.files.rewind(session, app.chat.messages.entry(0).message_id)
    yield from _dialog(app, "rewind")
    app.chat.transcript.acted.emit(0, MessageAction.SHOW_KNOWLEDGE)
    yield from _dialog(app, "sent")
    for name in DIALOGS:
        getattr(window.commands, name).trigger()
        yield from _dialog(app, name)

    app.pick(damaged)
    app.settle()
    yield "damaged", window
    window.commands.find_here.trigger()
    app.type(app.chat.find_bar.query, "页面")
    app.settle()
    yield "find", window
    search = app.open_page("search")
    app.type(search.query, "折扣")
    app.wait(lambda: search.hits)
    yield "search", window
    for name in ("usage", "recovery", "agent_runs", "schedules"):
        page = app.open_page(name)
        yield name, window
    app.click(page.new_button)
    yield from _dialog(app, "schedule")
    app.open_page("usage").costs.prices_button.click()
    yield from _dialog(app, "prices")
    yield from _backups(app)
    knowledge = app.open_page("knowledge")
    yield "knowledge", window
    for name in ("new", "options"):
        app.click(getattr(knowledge, f"{name}_button"))
        yield from _dialog(app, f"knowledge-{name}")
    tabs = app.open_page("settings").findChild(QTabBar)
    for position in range(tabs.count()):
        tabs.setCurrentIndex(position)
        app.settle()
        yield f"settings-{position}", window
    settings = window.side_pages.settings
    settings.show_tab(settings.mcp)
    app.settle()
    for name, button in (
        ("add", settings.mcp.add_button),
        ("details", settings.mcp.card.rows[0].controls[-1]),
    ):
        app.click(button)
        yield from _dialog(app, f"mcp-{name}")
    settings.show_tab(settings.agents)
    app.settle()
    app.click(settings.agents.add_button)
    yield from _dialog(app, "agent-add")


def _backups(app):
    section = app.open_page("recovery").backups
    section.now_button.click()
    app.wait(lambda: section.card.rows)
    app.settle()
    yield "backups", app.window
    buttons = (*section.card.rows[0].controls, section.workspaces_button)
    for name, button in zip(("browse", "restore", "workspaces"), buttons, strict=True):
        button.click()
        yield from _dialog(app, f"backup-{name}")


def _goal(app, server):
    window = app.window
    window.commands.show_goal.trigger()
    app.settle()
    yield "no-goal", window
    app.click(window.goal.view.new_button)
    yield from _dialog(app, "goal-editor")
    server.script(
        Call("goal", action="complete", evidence="十二项通过，用时 0.42，覆盖 98.5%"),
        Finish(),
    )
    verdicts = [(1, True, "十二项通过"), (2, False, "文档没有更新")]
    scores = [dict(zip(("index", "pass", "reason"), it, strict=True)) for it in verdicts]
    server.script(json.dumps(scores), Finish())
    server.script("还差文档。", Finish())
    app.click(window.goal.view.new_button)
    editor = app.top_level(QDialog)
    editor.objective.setText("修正折扣")
    editor.criteria.show_text("测试通过\n文档已更新")
    editor.limits["turns"].setText("1")
    editor.limits["tokens"].setText("100")
    app.click(editor.submit_button)
    app.settle()
    window.activateWindow()
    window.toast.hide()
    yield "goal", window
    window.commands.show_goal.trigger()


def _team_and_workflow(app, server):
    window = app.window
    window.commands.show_team.trigger()
    app.settle()
    yield "no-team", window
    app.click((view := window.team.view).add_button)
    yield from _dialog(app, "add-teammate")
    script = """const meta = {phases: [{title: "阅读"}, {title: "汇总"}]}; phase("阅读");
        await agent("检查 购物车.py"); return await agent("检查 结账.py")"""
    server.script("先改解析器，再补测试。", Finish(), to="You are a1")
    server.script(Refuse(429, "出错", {"Retry-After": "99"}), to="You are b2")
    server.script("没有问题", Finish(), to="检查 购物车")
    server.script(Refuse(429, "出错", {"Retry-After": "99"}), to="检查 结账")
    server.script("在第三行。", Finish(), to="查找折扣")
    server.script(
        Call("team", action="spawn", name="a1", text="移植解析器", plan_approval=True),
        Call("team", action="spawn", name="b2", text="审查改动", role="review"),
        Call("team", action="add_task", title="移植解析器"),
        Call("team", action="add_task", title="审查改动", depends_on=[1]),
        Call("workflow", name="检查代码", script=script),
        Call("agent", name="折扣在哪里", prompt="查找折扣"),
        Finish(),
    )
    server.script("团队已经开始。", Finish())
    app.turn("组建团队")
    yield "team", window
    stored = calls(DataRoot(app.context.root.layout), app.chat.session_id)
    app.chat.transcript.steps_opened.emit(stored[-1].sub_agent_id)  # Its row may be out of view.
    yield from _window(app, "sub-agent")
    view.members.picked.emit(view.member_rows.index(0, 0))
    yield from _window(app, "teammate")
    app.click(view.add_task_button)
    yield from _dialog(app, "add-task")
    window.commands.show_team.trigger()


def _bots(app, server):
    window, page = app.window, app.open_page("bots")
    yield "no-bots", window
    app.click(page.describe_button)
    yield from _window(app, "builder")
    app.click(page.new_button)
    editor = app.top_level(QDialog)
    for field, text in (
        (editor.name, "晨间审查"),
        (editor.objective, "审查昨天的提交"),
        (editor.instructions.edit, "按模块分组，先说风险。"),
        (editor.output, "一份风险清单"),
        (editor.criteria.edit, "每个提交都提到了"),
    ):
        app.type(field, text)
    editor.tools["write"].setChecked(True)
    editor.paths["write"].setText("笔记")
    for position in range(editor.tabs.count()):
        editor.tabs.setCurrentIndex(position)
        yield f"bot-editor-{position}", editor
    app.click(editor.submit_button)
    app.settle()
    app.click((detail := page.detail).overview.publish_button)
    yield "bot-permissions", (publishing := app.top_level(QDialog))
    server.script(Call("bot_artifact", name="报告.md", content="没有风险"), Finish())
    server.script("昨天有三个提交，没有风险。", Finish())
    app.click(publishing.test_button)
    app.settle()
    publishing.criteria["每个提交都提到了"].setChecked(True)
    yield "bot-test", publishing
    app.click(publishing.publish_button)
    app.settle()
    detail.show_tab(detail.routines)
    app.click(detail.routines.new_button)
    app.type((routine := app.top_level(QDialog)).name, "每天早上")
    app.type(routine.edit, "审查昨天的提交")
    yield "routine", routine
    app.click(routine.submit_button)
    detail.show_tab(detail.chat)
    server.script("好的。", Finish())
    server.script(Call("write", path="笔记/风险.md", content="没有风险\n"), Finish())
    for text in ("你好", "请记下来"):
        app.type(detail.chat.bar.edit, text)
        app.click(detail.chat.bar.send_button)
        app.settle()
    app.click(detail.chat.runs.rows[0].controls[0])
    yield from _window(app, "bot-run")
    for position in range(detail.tabs.count()):
        detail.tabs.setCurrentIndex(position)
        app.settle()
        yield f"bot-{position}", window
    app.click(detail.back_button)
    app.settle()
    yield "bots", window
    page.group_button.click()
    yield from _dialog(app, "members")


def _window(app, name):
    app.settle()
    yield name, (dialog := app.top_level(QDialog))
    dialog.close()
    app.window.activateWindow()
    app.settle()


def _dialog(app, name):
    app.settle()
    top = QApplication.activePopupWidget() or app.top_level(QDialog)
    yield name, top
    app.press(top, Qt.Key.Key_Escape)
    app.wait(lambda: not (QApplication.activePopupWidget() or QApplication.activeModalWidget()))
    app.window.activateWindow()
