<?xml version="1.0" encoding="utf-8"?>
<!DOCTYPE TS>
<TS version="2.1" language="zh_CN" sourcelanguage="en">
<context>
    <name>Actions</name>
    <message>
        <source>&amp;About Kxen Desktop</source>
        <translation>关于 Kxen Desktop(&amp;A)</translation>
    </message>
    <message>
        <source>&amp;Appearance</source>
        <translation>外观(&amp;A)</translation>
    </message>
    <message>
        <source>&amp;Attach Files…</source>
        <translation>添加附件(&amp;A)…</translation>
    </message>
    <message>
        <source>&amp;Branches</source>
        <translation>分支(&amp;B)</translation>
    </message>
    <message>
        <source>&amp;Compact</source>
        <translation>压缩对话(&amp;C)</translation>
    </message>
    <message>
        <source>&amp;Connect a Model…</source>
        <translation>连接模型(&amp;C)…</translation>
    </message>
    <message>
        <source>&amp;Copy Diagnostics</source>
        <translation>复制诊断信息(&amp;C)</translation>
    </message>
    <message>
        <source>&amp;Dark</source>
        <translation>深色(&amp;D)</translation>
    </message>
    <message>
        <source>&amp;Export as Markdown…</source>
        <translation>导出为 Markdown(&amp;E)…</translation>
    </message>
    <message>
        <source>&amp;File</source>
        <translation>文件(&amp;F)</translation>
    </message>
    <message>
        <source>&amp;Filter Sessions</source>
        <translation>筛选会话(&amp;F)</translation>
    </message>
    <message>
        <source>&amp;Goal</source>
        <translation>目标(&amp;G)</translation>
    </message>
    <message>
        <source>&amp;Help</source>
        <translation>帮助(&amp;H)</translation>
    </message>
    <message>
        <source>&amp;Import Other Agents&apos; History…</source>
        <translation>导入其他智能体的历史记录(&amp;I)…</translation>
    </message>
    <message>
        <source>&amp;Keyboard Shortcuts</source>
        <translation>键盘快捷键(&amp;K)</translation>
    </message>
    <message>
        <source>&amp;Knowledge</source>
        <translation>知识(&amp;K)</translation>
    </message>
    <message>
        <source>&amp;Light</source>
        <translation>浅色(&amp;L)</translation>
    </message>
    <message>
        <source>&amp;New Session</source>
        <translation>新建会话(&amp;N)</translation>
    </message>
    <message>
        <source>&amp;Next Session</source>
        <translation>下一个会话(&amp;N)</translation>
    </message>
    <message>
        <source>&amp;Open Folder…</source>
        <translation>打开文件夹(&amp;O)…</translation>
    </message>
    <message>
        <source>&amp;Open the Log Folder</source>
        <translation>打开日志文件夹(&amp;O)</translation>
    </message>
    <message>
        <source>&amp;Options…</source>
        <translation>选项(&amp;O)…</translation>
    </message>
    <message>
        <source>&amp;Pin</source>
        <translation>置顶(&amp;P)</translation>
    </message>
    <message>
        <source>&amp;Previous Session</source>
        <translation>上一个会话(&amp;P)</translation>
    </message>
    <message>
        <source>&amp;Quit</source>
        <translation>退出(&amp;Q)</translation>
    </message>
    <message>
        <source>&amp;Recovery</source>
        <translation>恢复中心(&amp;R)</translation>
    </message>
    <message>
        <source>&amp;Rename</source>
        <translation>重命名(&amp;R)</translation>
    </message>
    <message>
        <source>&amp;Session</source>
        <translation>会话(&amp;S)</translation>
    </message>
    <message>
        <source>&amp;Settings</source>
        <translation>设置(&amp;S)</translation>
    </message>
    <message>
        <source>&amp;Sidebar</source>
        <translation>侧边栏(&amp;S)</translation>
    </message>
    <message>
        <source>&amp;Stop</source>
        <translation>停止(&amp;S)</translation>
    </message>
    <message>
        <source>&amp;Team</source>
        <translation>团队(&amp;T)</translation>
    </message>
    <message>
        <source>&amp;Usage</source>
        <translation>用量(&amp;U)</translation>
    </message>
    <message>
        <source>&amp;View</source>
        <translation>视图(&amp;V)</translation>
    </message>
    <message>
        <source>&amp;Workspace Trust…</source>
        <translation>工作区信任(&amp;W)…</translation>
    </message>
    <message>
        <source>Actual Size</source>
        <translation>实际大小</translation>
    </message>
    <message>
        <source>Add an &amp;Agent…</source>
        <translation>添加智能体(&amp;A)…</translation>
    </message>
    <message>
        <source>Agen&amp;t Runs</source>
        <translation>智能体运行(&amp;T)</translation>
    </message>
    <message>
        <source>Allow Once</source>
        <translation>允许一次</translation>
    </message>
    <message>
        <source>Arc&amp;hive</source>
        <translation>归档(&amp;H)</translation>
    </message>
    <message>
        <source>B&amp;ots</source>
        <translation>机器人(&amp;O)</translation>
    </message>
    <message>
        <source>C&amp;hanges</source>
        <translation>更改(&amp;H)</translation>
    </message>
    <message>
        <source>Choose &amp;Model…</source>
        <translation>选择模型(&amp;M)…</translation>
    </message>
    <message>
        <source>Close</source>
        <translation>关闭</translation>
    </message>
    <message>
        <source>Command Pa&amp;lette…</source>
        <translation>命令面板(&amp;L)…</translation>
    </message>
    <message>
        <source>Copy as Mar&amp;kdown</source>
        <translation>复制为 Markdown(&amp;K)</translation>
    </message>
    <message>
        <source>De&amp;lete</source>
        <translation>删除(&amp;L)</translation>
    </message>
    <message>
        <source>Delete and Keep What Was Learned</source>
        <translation>删除并保留学到的内容</translation>
    </message>
    <message>
        <source>Deny</source>
        <translation>拒绝</translation>
    </message>
    <message>
        <source>Distil into &amp;Notes</source>
        <translation>提炼为笔记(&amp;N)</translation>
    </message>
    <message>
        <source>F&amp;ind in This Session</source>
        <translation>在此会话中查找(&amp;I)</translation>
    </message>
    <message>
        <source>Follow the &amp;System</source>
        <translation>跟随系统(&amp;S)</translation>
    </message>
    <message>
        <source>Go to What &amp;Waits</source>
        <translation>转到等待处理的事项(&amp;W)</translation>
    </message>
    <message>
        <source>Go to the &amp;Composer</source>
        <translation>转到输入框(&amp;C)</translation>
    </message>
    <message>
        <source>Minimise</source>
        <translation>最小化</translation>
    </message>
    <message>
        <source>Move &amp;Down</source>
        <translation>下移(&amp;D)</translation>
    </message>
    <message>
        <source>Move &amp;Up</source>
        <translation>上移(&amp;U)</translation>
    </message>
    <message>
        <source>N&amp;otifications</source>
        <translation>通知(&amp;O)</translation>
    </message>
    <message>
        <source>New Session in a &amp;Worktree</source>
        <translation>在工作树中新建会话(&amp;W)</translation>
    </message>
    <message>
        <source>Next Mode</source>
        <translation>下一个模式</translation>
    </message>
    <message>
        <source>Re&amp;try</source>
        <translation>重试(&amp;T)</translation>
    </message>
    <message>
        <source>Recently &amp;Deleted…</source>
        <translation>最近删除(&amp;D)…</translation>
    </message>
    <message>
        <source>Rewind the Last Turn…</source>
        <translation>回退上一轮…</translation>
    </message>
    <message>
        <source>S&amp;earch Everything</source>
        <translation>搜索全部(&amp;E)</translation>
    </message>
    <message>
        <source>Sche&amp;dules</source>
        <translation>定时任务(&amp;D)</translation>
    </message>
    <message>
        <source>Show the &amp;Data Folder</source>
        <translation>显示数据文件夹(&amp;D)</translation>
    </message>
    <message>
        <source>Third-Party &amp;Licences</source>
        <translation>第三方许可证(&amp;L)</translation>
    </message>
    <message>
        <source>Un&amp;pin</source>
        <translation>取消置顶(&amp;P)</translation>
    </message>
    <message>
        <source>Unarc&amp;hive</source>
        <translation>取消归档(&amp;H)</translation>
    </message>
    <message>
        <source>Undo Rewind…</source>
        <translation>撤销回退…</translation>
    </message>
    <message>
        <source>Window</source>
        <translation>窗口</translation>
    </message>
    <message>
        <source>Zoom In</source>
        <translation>放大</translation>
    </message>
    <message>
        <source>Zoom Out</source>
        <translation>缩小</translation>
    </message>
</context>
<context>
    <name>ActivityWidget</name>
    <message>
        <source>The model is writing</source>
        <translation>模型正在输出</translation>
    </message>
</context>
<context>
    <name>Agent</name>
    <message>
        <source>Blocked</source>
        <translation>受阻</translation>
    </message>
    <message>
        <source>Cancelled</source>
        <translation>已取消</translation>
    </message>
    <message>
        <source>Done</source>
        <translation>完成</translation>
    </message>
    <message>
        <source>Failed</source>
        <translation>失败</translation>
    </message>
    <message>
        <source>Running</source>
        <translation>运行中</translation>
    </message>
    <message>
        <source>Unfinished</source>
        <translation>未完成</translation>
    </message>
</context>
<context>
    <name>AgentDialog</name>
    <message>
        <source>Add</source>
        <translation>添加</translation>
    </message>
    <message>
        <source>Add an agent</source>
        <translation>添加智能体</translation>
    </message>
    <message>
        <source>Any program that speaks the Agent Client Protocol. It runs with your rights.</source>
        <translation>任何支持 Agent Client Protocol 的程序。它以你的权限运行。</translation>
    </message>
    <message>
        <source>Change an agent</source>
        <translation>修改智能体</translation>
    </message>
    <message>
        <source>Command</source>
        <translation>命令</translation>
    </message>
    <message>
        <source>Keys and tokens among them are kept in a private file.</source>
        <translation>其中的密钥和令牌保存在私有文件中。</translation>
    </message>
    <message>
        <source>Name</source>
        <translation>名称</translation>
    </message>
    <message>
        <source>One NAME=value on each line</source>
        <translation>每行一个 名称=值</translation>
    </message>
    <message>
        <source>Save</source>
        <translation>保存</translation>
    </message>
    <message>
        <source>There is an agent of that name already.</source>
        <translation>已有同名的智能体。</translation>
    </message>
    <message>
        <source>Variables</source>
        <translation>变量</translation>
    </message>
    <message>
        <source>Write each variable as NAME=value.</source>
        <translation>请将每个变量写成 名称=值。</translation>
    </message>
</context>
<context>
    <name>AgentOptions</name>
    <message>
        <source>Its own rules</source>
        <translation>它自己的规则</translation>
    </message>
    <message>
        <source>Options</source>
        <translation>选项</translation>
    </message>
    <message>
        <source>Starting…</source>
        <translation>正在启动…</translation>
    </message>
    <message>
        <source>Trust this workspace…</source>
        <translation>信任此工作区…</translation>
    </message>
    <message>
        <source>{name}&apos;s own sandbox and rules apply, not Kxen&apos;s.</source>
        <translation>适用 {name} 自己的沙箱和规则，而非 Kxen 的。</translation>
    </message>
</context>
<context>
    <name>AgentRunsPage</name>
    <message>
        <source>Agent runs</source>
        <translation>智能体运行</translation>
    </message>
    <message>
        <source>Agent sessions</source>
        <translation>智能体会话</translation>
    </message>
    <message>
        <source>Bundle</source>
        <translation>导出包</translation>
    </message>
    <message>
        <source>Loading…</source>
        <translation>正在加载…</translation>
    </message>
    <message>
        <source>Open a Bundle…</source>
        <translation>打开导出包…</translation>
    </message>
    <message>
        <source>Open a bundle</source>
        <translation>打开导出包</translation>
    </message>
    <message>
        <source>Tasks that scripts run with kxen-agent appear here, with each tool call.</source>
        <translation>脚本用 kxen-agent 运行的任务及其每次工具调用会显示在这里。</translation>
    </message>
    <message>
        <source>That bundle cannot be opened</source>
        <translation>无法打开该导出包</translation>
    </message>
</context>
<context>
    <name>AgentsTab</name>
    <message>
        <source>Add</source>
        <translation>添加</translation>
    </message>
    <message>
        <source>Add Another…</source>
        <translation>添加其他…</translation>
    </message>
    <message>
        <source>Agents</source>
        <translation>智能体</translation>
    </message>
    <message>
        <source>Built in</source>
        <translation>内置</translation>
    </message>
    <message>
        <source>Cancel</source>
        <translation>取消</translation>
    </message>
    <message>
        <source>Change…</source>
        <translation>修改…</translation>
    </message>
    <message>
        <source>Install</source>
        <translation>安装</translation>
    </message>
    <message>
        <source>Installing…</source>
        <translation>正在安装…</translation>
    </message>
    <message>
        <source>It is installed on this computer.</source>
        <translation>已安装在这台电脑上。</translation>
    </message>
    <message>
        <source>It needs a value for {names}.</source>
        <translation>需要填写 {names} 的值。</translation>
    </message>
    <message>
        <source>Its sessions stay, and so do the program and its sign-in.</source>
        <translation>它的会话、程序和登录状态都会保留。</translation>
    </message>
    <message>
        <source>New sessions are answered by</source>
        <translation>新会话的回答者</translation>
    </message>
    <message>
        <source>Remove</source>
        <translation>移除</translation>
    </message>
    <message>
        <source>Remove {name}?</source>
        <translation>移除 {name}？</translation>
    </message>
    <message>
        <source>Run another agent here, on its own subscription. Its work is saved, can be rewound, and counts in Usage. It keeps its own sandbox and rules in place of Kxen&apos;s, and starts only in a workspace that you trust.</source>
        <translation>在这里运行其他智能体，使用它自己的订阅。它的工作会被保存、可以回退，并计入用量。它使用自己的沙箱和规则而非 Kxen 的，且只在你信任的工作区中启动。</translation>
    </message>
    <message>
        <source>Sign In…</source>
        <translation>登录…</translation>
    </message>
    <message>
        <source>npm installs {package} into a folder of Kxen&apos;s own.</source>
        <translation>npm 会把 {package} 安装到 Kxen 自己的文件夹中。</translation>
    </message>
</context>
<context>
    <name>Application</name>
    <message>
        <source>It is whole, in {folder}.</source>
        <translation>它完好无损，位于 {folder}。</translation>
    </message>
    <message>
        <source>The restored data could not take this folder&apos;s place</source>
        <translation>恢复的数据无法替换此文件夹</translation>
    </message>
</context>
<context>
    <name>ApprovalCard</name>
    <message>
        <source>(no lines differ)</source>
        <translation>（没有不同的行）</translation>
    </message>
    <message>
        <source>A note for the model</source>
        <translation>给模型的备注</translation>
    </message>
    <message>
        <source>Accept edits in this session</source>
        <translation>在此会话中自动接受编辑</translation>
    </message>
    <message>
        <source>Allow Once</source>
        <translation>允许一次</translation>
    </message>
    <message>
        <source>Allow it until its command changes</source>
        <translation>允许，直到命令发生变化</translation>
    </message>
    <message>
        <source>Allow {what} in this session</source>
        <translation>在此会话中允许{what}</translation>
    </message>
    <message>
        <source>Allow {what} in this workspace</source>
        <translation>在此工作区中允许{what}</translation>
    </message>
    <message>
        <source>Always…</source>
        <translation>始终允许…</translation>
    </message>
    <message>
        <source>Change {file}?</source>
        <translation>修改 {file}？</translation>
    </message>
    <message>
        <source>Deny</source>
        <translation>拒绝</translation>
    </message>
    <message>
        <source>Edit the Rule…</source>
        <translation>编辑规则…</translation>
    </message>
    <message>
        <source>Fetch from {host}?</source>
        <translation>从 {host} 获取网页？</translation>
    </message>
    <message>
        <source>In {folder}</source>
        <translation>位于 {folder}</translation>
    </message>
    <message>
        <source>It runs with your rights, in no sandbox.</source>
        <translation>它将以你的权限运行，没有沙箱。</translation>
    </message>
    <message>
        <source>Let the model read {file}?</source>
        <translation>允许模型读取 {file} 吗？</translation>
    </message>
    <message>
        <source>Move {file} to the trash?</source>
        <translation>将 {file} 移到回收站？</translation>
    </message>
    <message>
        <source>Reply</source>
        <translation>回复</translation>
    </message>
    <message>
        <source>Run this command?</source>
        <translation>运行此命令？</translation>
    </message>
    <message>
        <source>Search with {host}?</source>
        <translation>通过 {host} 搜索？</translation>
    </message>
    <message>
        <source>See It All</source>
        <translation>查看全部</translation>
    </message>
    <message>
        <source>Start this project&apos;s MCP server {name}?</source>
        <translation>启动此项目的 MCP 服务器 {name}？</translation>
    </message>
    <message>
        <source>That server sees the whole address.</source>
        <translation>该服务器会看到完整的网址。</translation>
    </message>
    <message>
        <source>That server sees the whole query.</source>
        <translation>该服务器会看到完整的搜索词。</translation>
    </message>
    <message>
        <source>The MCP server {name} decides what it does.</source>
        <translation>它做什么由 MCP 服务器 {name} 决定。</translation>
    </message>
    <message>
        <source>Use {tool}?</source>
        <translation>使用 {tool}？</translation>
    </message>
    <message>
        <source>What is to be approved</source>
        <translation>待批准的内容</translation>
    </message>
    <message>
        <source>What to do instead</source>
        <translation>或者告诉它该怎么做…</translation>
    </message>
    <message>
        <source>this for exactly this command</source>
        <translation>对此命令（完全一致时）的这项请求</translation>
    </message>
    <message>
        <source>this host</source>
        <translation>此主机</translation>
    </message>
    <message>
        <source>this tool</source>
        <translation>此工具</translation>
    </message>
    <message>
        <source>{asker} asks: {question}</source>
        <translation>{asker} 请求：{question}</translation>
    </message>
    <message>
        <source>{count} more characters are not shown.</source>
        <translation>另有 {count} 个字符未显示。</translation>
    </message>
</context>
<context>
    <name>AskSeveralDialog</name>
    <message>
        <source>Ask</source>
        <translation>提问</translation>
    </message>
    <message>
        <source>Ask others the same</source>
        <translation>向其他模型提同样的问题</translation>
    </message>
    <message>
        <source>Each answers in a branch, with its own worktree that starts from the last commit.</source>
        <translation>各自在一个分支中回答，并使用从最近一次提交开始的独立工作树。</translation>
    </message>
    <message>
        <source>Who is asked</source>
        <translation>提问对象</translation>
    </message>
</context>
<context>
    <name>Attacher</name>
    <message>
        <source>Pasted image</source>
        <translation>粘贴的图片</translation>
    </message>
</context>
<context>
    <name>BackgroundCommands</name>
    <message>
        <source>Dismiss</source>
        <translation>关闭</translation>
    </message>
    <message>
        <source>Ended with status {status}</source>
        <translation>已结束，退出码 {status}</translation>
    </message>
    <message>
        <source>Output</source>
        <translation>输出</translation>
    </message>
    <message>
        <source>Running</source>
        <translation>运行中</translation>
    </message>
    <message>
        <source>Stop</source>
        <translation>停止</translation>
    </message>
    <message>
        <source>Stopped</source>
        <translation>已停止</translation>
    </message>
</context>
<context>
    <name>BackupBar</name>
    <message>
        <source>Backups hold no keys or sign-ins. Enter them again in Settings.</source>
        <translation>备份不含密钥或登录信息。请在设置中重新输入。</translation>
    </message>
    <message>
        <source>Dismiss</source>
        <translation>关闭</translation>
    </message>
    <message>
        <source>Enter Keys</source>
        <translation>输入密钥</translation>
    </message>
    <message>
        <source>Find Moved Workspaces…</source>
        <translation>查找已移动的工作区…</translation>
    </message>
    <message>
        <source>It is from {time}.</source>
        <translation>它来自 {time}。</translation>
    </message>
    <message>
        <source>Restored from the backup of {time}</source>
        <translation>已从 {time} 的备份恢复</translation>
    </message>
    <message>
        <source>Restore…</source>
        <translation>恢复…</translation>
    </message>
    <message>
        <source>This data folder is new, but there is a backup of the one before it</source>
        <translation>此数据文件夹是新的，但之前的数据文件夹有备份</translation>
    </message>
</context>
<context>
    <name>BackupOptions</name>
    <message>
        <source>An external or synced disk also survives the loss of this one.</source>
        <translation>使用外接磁盘或同步磁盘，即使本磁盘损坏也不会丢失。</translation>
    </message>
    <message>
        <source>Back up each day</source>
        <translation>每天备份</translation>
    </message>
    <message>
        <source>Choose a folder for backups</source>
        <translation>选择备份文件夹</translation>
    </message>
    <message>
        <source>Choose…</source>
        <translation>选择…</translation>
    </message>
    <message>
        <source>Folder</source>
        <translation>文件夹</translation>
    </message>
    <message>
        <source>The latest is from {time}.</source>
        <translation>最近一次备份于 {time}。</translation>
    </message>
    <message>
        <source>There is no backup yet.</source>
        <translation>还没有备份。</translation>
    </message>
    <message>
        <source>Use This Computer</source>
        <translation>使用本机</translation>
    </message>
</context>
<context>
    <name>BackupWords</name>
    <message>
        <source>1 session</source>
        <translation>1 个会话</translation>
    </message>
    <message>
        <source>{count} sessions</source>
        <translation>{count} 个会话</translation>
    </message>
</context>
<context>
    <name>BackupsSection</name>
    <message>
        <source>Automatic backups are off. Those that you take go to {folder}.</source>
        <translation>自动备份已关闭。手动备份会保存到 {folder}。</translation>
    </message>
    <message>
        <source>Back Up Now</source>
        <translation>立即备份</translation>
    </message>
    <message>
        <source>Backing up…</source>
        <translation>正在备份…</translation>
    </message>
    <message>
        <source>Backups</source>
        <translation>备份</translation>
    </message>
    <message>
        <source>Browse…</source>
        <translation>浏览…</translation>
    </message>
    <message>
        <source>Cancel</source>
        <translation>取消</translation>
    </message>
    <message>
        <source>Choose a folder of backups</source>
        <translation>选择存放备份的文件夹</translation>
    </message>
    <message>
        <source>Damaged. Verify says how.</source>
        <translation>已损坏。点击“校验”查看详情。</translation>
    </message>
    <message>
        <source>Every backup was read, and none is damaged</source>
        <translation>已读取所有备份，均未损坏</translation>
    </message>
    <message>
        <source>Everything but your keys is backed up each day, to {folder}.</source>
        <translation>除密钥外的所有内容每天都会备份到 {folder}。</translation>
    </message>
    <message>
        <source>Everything until {time} is backed up</source>
        <translation>截至 {time} 的所有内容均已备份</translation>
    </message>
    <message>
        <source>Moved Workspaces…</source>
        <translation>已移动的工作区…</translation>
    </message>
    <message>
        <source>Only this computer&apos;s backups were read. None is damaged</source>
        <translation>只读取了本机上的备份，均未损坏</translation>
    </message>
    <message>
        <source>Open Another Folder…</source>
        <translation>打开其他文件夹…</translation>
    </message>
    <message>
        <source>Reading every byte…</source>
        <translation>正在读取每个字节…</translation>
    </message>
    <message>
        <source>Restore…</source>
        <translation>恢复…</translation>
    </message>
    <message>
        <source>Show all</source>
        <translation>显示全部</translation>
    </message>
    <message>
        <source>Some backups are damaged</source>
        <translation>部分备份已损坏</translation>
    </message>
    <message>
        <source>The backup is taken, but these files could not be read</source>
        <translation>备份已完成，但这些文件无法读取</translation>
    </message>
    <message>
        <source>The backups in the chosen folder are not listed</source>
        <translation>所选文件夹中的备份未列出</translation>
    </message>
    <message>
        <source>The latest backup could not be taken</source>
        <translation>最近一次备份未能完成</translation>
    </message>
    <message>
        <source>The next backup will not depend on them.</source>
        <translation>下一次备份不会依赖它们。</translation>
    </message>
    <message>
        <source>There are no backups in {folder}.</source>
        <translation>{folder} 中没有备份。</translation>
    </message>
    <message>
        <source>These are in {folder}.</source>
        <translation>这些备份位于 {folder}。</translation>
    </message>
    <message>
        <source>This Computer&apos;s Backups</source>
        <translation>本机的备份</translation>
    </message>
    <message>
        <source>Verify</source>
        <translation>校验</translation>
    </message>
    <message>
        <source>could not read {name}</source>
        <translation>无法读取 {name}</translation>
    </message>
    <message>
        <source>on this computer</source>
        <translation>在本机上</translation>
    </message>
    <message>
        <source>partly damaged</source>
        <translation>部分损坏</translation>
    </message>
</context>
<context>
    <name>Bell</name>
    <message>
        <source>Notifications</source>
        <translation>通知</translation>
    </message>
    <message>
        <source>Notifications, {count} new</source>
        <translation>通知，{count} 条未读</translation>
    </message>
</context>
<context>
    <name>BotDetail</name>
    <message>
        <source>Archive</source>
        <translation>归档</translation>
    </message>
    <message>
        <source>Bot</source>
        <translation>机器人</translation>
    </message>
    <message>
        <source>Chat</source>
        <translation>聊天</translation>
    </message>
    <message>
        <source>Each message starts a run…</source>
        <translation>每条消息都会启动一次运行…</translation>
    </message>
    <message>
        <source>Edit</source>
        <translation>编辑</translation>
    </message>
    <message>
        <source>Files</source>
        <translation>文件</translation>
    </message>
    <message>
        <source>Its open runs are cancelled, and its routines are paused. Nothing is erased.</source>
        <translation>它未结束的运行会被取消，例行任务会暂停。不会抹除任何内容。</translation>
    </message>
    <message>
        <source>Memory</source>
        <translation>记忆</translation>
    </message>
    <message>
        <source>Move to Trash</source>
        <translation>移到回收站</translation>
    </message>
    <message>
        <source>Overview</source>
        <translation>概览</translation>
    </message>
    <message>
        <source>Pause</source>
        <translation>暂停</translation>
    </message>
    <message>
        <source>Restore</source>
        <translation>恢复</translation>
    </message>
    <message>
        <source>Resume</source>
        <translation>继续</translation>
    </message>
    <message>
        <source>Routines</source>
        <translation>例行任务</translation>
    </message>
    <message>
        <source>Run</source>
        <translation>运行</translation>
    </message>
    <message>
        <source>Runs</source>
        <translation>运行记录</translation>
    </message>
    <message>
        <source>Run…</source>
        <translation>运行…</translation>
    </message>
    <message>
        <source>Talk It Over…</source>
        <translation>通过对话修改…</translation>
    </message>
    <message>
        <source>What should it do this time?</source>
        <translation>这次要它做什么？</translation>
    </message>
</context>
<context>
    <name>BotEditor</name>
    <message>
        <source>A run that reaches one of these limits fails.</source>
        <translation>达到任一上限的运行会失败。</translation>
    </message>
    <message>
        <source>A short list of risks</source>
        <translation>一份简短的风险清单</translation>
    </message>
    <message>
        <source>Asks you</source>
        <translation>何时询问你</translation>
    </message>
    <message>
        <source>Choose a folder…</source>
        <translation>选择文件夹…</translation>
    </message>
    <message>
        <source>Edit the bot</source>
        <translation>编辑机器人</translation>
    </message>
    <message>
        <source>Folder</source>
        <translation>文件夹</translation>
    </message>
    <message>
        <source>How to go about it</source>
        <translation>该怎么做</translation>
    </message>
    <message>
        <source>Instructions</source>
        <translation>指令</translation>
    </message>
    <message>
        <source>Is given its memory in each run</source>
        <translation>每次运行时都带上它的记忆</translation>
    </message>
    <message>
        <source>It has done well if</source>
        <translation>成功标准</translation>
    </message>
    <message>
        <source>Its keys, separated by commas</source>
        <translation>它的键，用逗号分隔</translation>
    </message>
    <message>
        <source>Job</source>
        <translation>工作</translation>
    </message>
    <message>
        <source>Limits</source>
        <translation>限额</translation>
    </message>
    <message>
        <source>May change</source>
        <translation>可以修改</translation>
    </message>
    <message>
        <source>May join groups</source>
        <translation>可以加入群组</translation>
    </message>
    <message>
        <source>May read</source>
        <translation>可以读取</translation>
    </message>
    <message>
        <source>May talk to {bot} directly</source>
        <translation>可以直接与 {bot} 对话</translation>
    </message>
    <message>
        <source>Morning review</source>
        <translation>晨间审查</translation>
    </message>
    <message>
        <source>Must hand back a JSON object</source>
        <translation>必须返回 JSON 对象</translation>
    </message>
    <message>
        <source>Name</source>
        <translation>名称</translation>
    </message>
    <message>
        <source>New bot</source>
        <translation>新机器人</translation>
    </message>
    <message>
        <source>No limit</source>
        <translation>不限</translation>
    </message>
    <message>
        <source>None</source>
        <translation>无</translation>
    </message>
    <message>
        <source>Nothing</source>
        <translation>无</translation>
    </message>
    <message>
        <source>One criterion on each line</source>
        <translation>每行一条标准</translation>
    </message>
    <message>
        <source>One that is not known here</source>
        <translation>本机不知道的文件夹</translation>
    </message>
    <message>
        <source>Paths in the folder, separated by commas. A dot means the whole folder.</source>
        <translation>文件夹内的路径，用逗号分隔。一个点表示整个文件夹。</translation>
    </message>
    <message>
        <source>Permissions</source>
        <translation>权限</translation>
    </message>
    <message>
        <source>Review yesterday&apos;s commits</source>
        <translation>审查昨天的提交</translation>
    </message>
    <message>
        <source>Save the Draft</source>
        <translation>保存草稿</translation>
    </message>
    <message>
        <source>The role that picks its model</source>
        <translation>决定其模型的角色</translation>
    </message>
    <message>
        <source>What it hands back</source>
        <translation>交付内容</translation>
    </message>
    <message>
        <source>What it is for</source>
        <translation>用途</translation>
    </message>
</context>
<context>
    <name>BotWatch</name>
    <message>
        <source>A run of {bot} has failed</source>
        <translation>{bot} 的一次运行失败了</translation>
    </message>
    <message>
        <source>A run of {bot} is blocked</source>
        <translation>{bot} 的一次运行被阻止</translation>
    </message>
    <message>
        <source>{bot} has a question for you</source>
        <translation>{bot} 有问题要问你</translation>
    </message>
    <message>
        <source>{bot} has finished a run</source>
        <translation>{bot} 完成了一次运行</translation>
    </message>
    <message>
        <source>{bot} waits for your approval</source>
        <translation>{bot} 正在等待你的批准</translation>
    </message>
</context>
<context>
    <name>Bots</name>
    <message>
        <source>Active</source>
        <translation>已启用</translation>
    </message>
    <message>
        <source>Add…</source>
        <translation>添加…</translation>
    </message>
    <message>
        <source>Answer…</source>
        <translation>回答…</translation>
    </message>
    <message>
        <source>Archived</source>
        <translation>已归档</translation>
    </message>
    <message>
        <source>Ask other bots</source>
        <translation>询问其他机器人</translation>
    </message>
    <message>
        <source>Asks you</source>
        <translation>何时询问你</translation>
    </message>
    <message>
        <source>Before changes and MCP tools</source>
        <translation>修改文件和使用 MCP 工具之前</translation>
    </message>
    <message>
        <source>Before every tool</source>
        <translation>每次使用工具之前</translation>
    </message>
    <message>
        <source>Blocked</source>
        <translation>受阻</translation>
    </message>
    <message>
        <source>By hand</source>
        <translation>手动编辑</translation>
    </message>
    <message>
        <source>Cancelled</source>
        <translation>已取消</translation>
    </message>
    <message>
        <source>Cannot work</source>
        <translation>无法生效</translation>
    </message>
    <message>
        <source>Conversation</source>
        <translation>对话</translation>
    </message>
    <message>
        <source>Delete files</source>
        <translation>删除文件</translation>
    </message>
    <message>
        <source>Denied</source>
        <translation>已拒绝</translation>
    </message>
    <message>
        <source>Design a bot</source>
        <translation>设计机器人</translation>
    </message>
    <message>
        <source>Direct</source>
        <translation>直接对话</translation>
    </message>
    <message>
        <source>Done</source>
        <translation>完成</translation>
    </message>
    <message>
        <source>Draft</source>
        <translation>草稿</translation>
    </message>
    <message>
        <source>Each is checked against its checksum when you open or save it.</source>
        <translation>打开或保存时，都会核对校验和。</translation>
    </message>
    <message>
        <source>Each run keeps its input, every tool call and its result.</source>
        <translation>每次运行都会保留输入、每次工具调用和结果。</translation>
    </message>
    <message>
        <source>Edit files</source>
        <translation>编辑文件</translation>
    </message>
    <message>
        <source>Edit the routine</source>
        <translation>编辑例行任务</translation>
    </message>
    <message>
        <source>Failed</source>
        <translation>失败</translation>
    </message>
    <message>
        <source>Fetch any web page</source>
        <translation>获取任意网页</translation>
    </message>
    <message>
        <source>Folder</source>
        <translation>文件夹</translation>
    </message>
    <message>
        <source>Group</source>
        <translation>群组</translation>
    </message>
    <message>
        <source>Hand tasks to bots</source>
        <translation>把任务交给机器人</translation>
    </message>
    <message>
        <source>Has a question</source>
        <translation>有问题要问</translation>
    </message>
    <message>
        <source>Has no effect here</source>
        <translation>在此不起作用</translation>
    </message>
    <message>
        <source>In groups</source>
        <translation>在群组中</translation>
    </message>
    <message>
        <source>In the trash</source>
        <translation>在回收站中</translation>
    </message>
    <message>
        <source>Is given its memory in each run</source>
        <translation>每次运行时都带上它的记忆</translation>
    </message>
    <message>
        <source>It has left no files</source>
        <translation>它没有留下文件</translation>
    </message>
    <message>
        <source>It has not run yet</source>
        <translation>它还没有运行过</translation>
    </message>
    <message>
        <source>It is not text. Save it, and open it elsewhere.</source>
        <translation>这不是文本。请保存后用其他程序打开。</translation>
    </message>
    <message>
        <source>It is told the newest of these in each run.</source>
        <translation>每次运行时，它会得知其中最新的内容。</translation>
    </message>
    <message>
        <source>It remembers nothing</source>
        <translation>它没有任何记忆</translation>
    </message>
    <message>
        <source>Keep a checklist</source>
        <translation>维护待办清单</translation>
    </message>
    <message>
        <source>Keep its own memories</source>
        <translation>维护它自己的记忆</translation>
    </message>
    <message>
        <source>Leave files for you</source>
        <translation>给你留下文件</translation>
    </message>
    <message>
        <source>Limits for each run</source>
        <translation>每次运行的上限</translation>
    </message>
    <message>
        <source>List files</source>
        <translation>列出文件</translation>
    </message>
    <message>
        <source>Loading…</source>
        <translation>正在加载…</translation>
    </message>
    <message>
        <source>Make up for a time that was missed, once</source>
        <translation>错过的时间补跑一次</translation>
    </message>
    <message>
        <source>May read and change: {paths}</source>
        <translation>可以读取和修改：{paths}</translation>
    </message>
    <message>
        <source>May read: {paths}</source>
        <translation>可以读取：{paths}</translation>
    </message>
    <message>
        <source>Memory</source>
        <translation>记忆</translation>
    </message>
    <message>
        <source>Messages that wait their turn: {count}</source>
        <translation>排队等待的消息：{count}</translation>
    </message>
    <message>
        <source>Minutes</source>
        <translation>分钟</translation>
    </message>
    <message>
        <source>Name</source>
        <translation>名称</translation>
    </message>
    <message>
        <source>Needs approval</source>
        <translation>需要批准</translation>
    </message>
    <message>
        <source>Never: those are refused</source>
        <translation>从不：这些操作一律拒绝</translation>
    </message>
    <message>
        <source>New Routine…</source>
        <translation>新建例行任务…</translation>
    </message>
    <message>
        <source>New routine</source>
        <translation>新建例行任务</translation>
    </message>
    <message>
        <source>No</source>
        <translation>否</translation>
    </message>
    <message>
        <source>No routines</source>
        <translation>没有例行任务</translation>
    </message>
    <message>
        <source>None</source>
        <translation>无</translation>
    </message>
    <message>
        <source>None, so its file tools are off</source>
        <translation>无，因此文件工具不可用</translation>
    </message>
    <message>
        <source>Once</source>
        <translation>一次</translation>
    </message>
    <message>
        <source>One that is not known here</source>
        <translation>本机不知道的文件夹</translation>
    </message>
    <message>
        <source>Open the run</source>
        <translation>打开这次运行</translation>
    </message>
    <message>
        <source>Paused</source>
        <translation>已暂停</translation>
    </message>
    <message>
        <source>Read files and git history</source>
        <translation>读取文件和 git 历史</translation>
    </message>
    <message>
        <source>Routine</source>
        <translation>例行任务</translation>
    </message>
    <message>
        <source>Routines run only while the app is open. Each run is paid for.</source>
        <translation>例行任务只在应用打开时运行。每次运行都会付费。</translation>
    </message>
    <message>
        <source>Run</source>
        <translation>运行</translation>
    </message>
    <message>
        <source>Run in the bot&apos;s chat, and see what was said there</source>
        <translation>在机器人的聊天中运行，并能看到那里的内容</translation>
    </message>
    <message>
        <source>Running</source>
        <translation>运行中</translation>
    </message>
    <message>
        <source>Save</source>
        <translation>保存</translation>
    </message>
    <message>
        <source>Search files</source>
        <translation>搜索文件</translation>
    </message>
    <message>
        <source>Search the web</source>
        <translation>搜索网页</translation>
    </message>
    <message>
        <source>Show more</source>
        <translation>显示更多</translation>
    </message>
    <message>
        <source>Starting</source>
        <translation>正在启动</translation>
    </message>
    <message>
        <source>Talks to other bots</source>
        <translation>与其他机器人对话</translation>
    </message>
    <message>
        <source>Test</source>
        <translation>测试</translation>
    </message>
    <message>
        <source>The message is empty.</source>
        <translation>消息是空的。</translation>
    </message>
    <message>
        <source>The next times are shown in your local time ({zone}).</source>
        <translation>接下来的时间按你的本地时间（{zone}）显示。</translation>
    </message>
    <message>
        <source>The text is the bot&apos;s input each time.</source>
        <translation>这段文字是机器人每次的输入。</translation>
    </message>
    <message>
        <source>There is no draft to publish.</source>
        <translation>没有可发布的草稿。</translation>
    </message>
    <message>
        <source>Time zone</source>
        <translation>时区</translation>
    </message>
    <message>
        <source>Tokens</source>
        <translation>Token 用量</translation>
    </message>
    <message>
        <source>Tool calls</source>
        <translation>工具调用</translation>
    </message>
    <message>
        <source>Tools</source>
        <translation>工具</translation>
    </message>
    <message>
        <source>Turns</source>
        <translation>轮数</translation>
    </message>
    <message>
        <source>Waits for Resume</source>
        <translation>等待恢复</translation>
    </message>
    <message>
        <source>Write files</source>
        <translation>写入文件</translation>
    </message>
    <message>
        <source>everything</source>
        <translation>全部</translation>
    </message>
</context>
<context>
    <name>BotsPage</name>
    <message>
        <source>A bot is a saved agent for work that comes back, such as reviewing yesterday&apos;s commits every morning. It can do only what you grant it.</source>
        <translation>机器人是保存下来的智能体，用于反复出现的工作，例如每天早上审查昨天的提交。它只能做你授权的事。</translation>
    </message>
    <message>
        <source>Archived and trashed</source>
        <translation>已归档和已删除</translation>
    </message>
    <message>
        <source>Bots</source>
        <translation>机器人</translation>
    </message>
    <message>
        <source>Conversations</source>
        <translation>对话</translation>
    </message>
    <message>
        <source>Describe One…</source>
        <translation>描述一个…</translation>
    </message>
    <message>
        <source>Let Them Run</source>
        <translation>允许运行</translation>
    </message>
    <message>
        <source>Loading…</source>
        <translation>正在加载…</translation>
    </message>
    <message>
        <source>New conversation…</source>
        <translation>新建对话…</translation>
    </message>
    <message>
        <source>New…</source>
        <translation>新建…</translation>
    </message>
    <message>
        <source>No bots yet</source>
        <translation>还没有机器人</translation>
    </message>
    <message>
        <source>None</source>
        <translation>无</translation>
    </message>
    <message>
        <source>Open</source>
        <translation>打开</translation>
    </message>
    <message>
        <source>Open {bot}</source>
        <translation>打开 {bot}</translation>
    </message>
    <message>
        <source>Routines that were made elsewhere wait for your yes</source>
        <translation>在别处创建的例行任务正在等待你同意</translation>
    </message>
    <message>
        <source>Up to six bots can work something out together.</source>
        <translation>最多六个机器人可以一起商量。</translation>
    </message>
    <message>
        <source>Waiting for you</source>
        <translation>等你处理</translation>
    </message>
    <message>
        <source>Your bots</source>
        <translation>你的机器人</translation>
    </message>
    <message>
        <source>{names}. Each run is paid for.</source>
        <translation>{names}。每次运行都会付费。</translation>
    </message>
</context>
<context>
    <name>BranchColumn</name>
    <message>
        <source>Branch</source>
        <translation>分支</translation>
    </message>
    <message>
        <source>Changed files</source>
        <translation>已更改的文件</translation>
    </message>
    <message>
        <source>No reply yet</source>
        <translation>还没有回复</translation>
    </message>
    <message>
        <source>Open</source>
        <translation>打开</translation>
    </message>
    <message>
        <source>{tokens}  ·  Cost: {cost}</source>
        <translation>{tokens}  ·  费用：{cost}</translation>
    </message>
</context>
<context>
    <name>BranchMaker</name>
    <message>
        <source>Edit and resend</source>
        <translation>编辑并重新发送</translation>
    </message>
    <message>
        <source>It is sent in a new branch, with its attachments. This conversation stays as it is.</source>
        <translation>它将连同附件在新分支中发送。当前对话保持不变。</translation>
    </message>
    <message>
        <source>Keep Them</source>
        <translation>保留</translation>
    </message>
    <message>
        <source>Put Them Back</source>
        <translation>还原</translation>
    </message>
    <message>
        <source>Put the files back first?</source>
        <translation>先还原文件吗？</translation>
    </message>
    <message>
        <source>Send</source>
        <translation>发送</translation>
    </message>
    <message>
        <source>Since that message, this session has changed: {names}</source>
        <translation>自那条消息以来，本会话更改了：{names}</translation>
    </message>
</context>
<context>
    <name>BranchesPanel</name>
    <message>
        <source>Branched after message {number}</source>
        <translation>从第 {number} 条消息之后分出</translation>
    </message>
    <message>
        <source>Branched at an unknown point</source>
        <translation>分出位置未知</translation>
    </message>
    <message>
        <source>Branched before message {number}</source>
        <translation>从第 {number} 条消息之前分出</translation>
    </message>
    <message>
        <source>Branches</source>
        <translation>分支</translation>
    </message>
    <message>
        <source>Branches share the workspace&apos;s files. Each has its own conversation, but a change to a file is seen by all, unless a branch has a worktree.</source>
        <translation>各分支共用工作区的文件。每个分支有自己的对话，但对文件的更改所有分支都能看到，除非该分支有自己的工作树。</translation>
    </message>
    <message>
        <source>Compare…</source>
        <translation>比较…</translation>
    </message>
    <message>
        <source>Deleted or unreadable</source>
        <translation>已删除或无法读取</translation>
    </message>
    <message>
        <source>Edited message {number}</source>
        <translation>编辑了第 {number} 条消息</translation>
    </message>
    <message>
        <source>Its ancestry forms a loop</source>
        <translation>其来源关系形成了循环</translation>
    </message>
    <message>
        <source>Missing session</source>
        <translation>缺失的会话</translation>
    </message>
    <message>
        <source>Original</source>
        <translation>原始会话</translation>
    </message>
    <message>
        <source>Regenerated at message {number}</source>
        <translation>在第 {number} 条消息处重新生成</translation>
    </message>
</context>
<context>
    <name>BrowseDialog</name>
    <message>
        <source> Only its end is shown here.</source>
        <translation> 此处仅显示末尾部分。</translation>
    </message>
    <message>
        <source>Backup of {time}</source>
        <translation>{time} 的备份</translation>
    </message>
    <message>
        <source>Bring Back</source>
        <translation>带回</translation>
    </message>
    <message>
        <source>Close</source>
        <translation>关闭</translation>
    </message>
    <message>
        <source>Filter sessions</source>
        <translation>筛选会话</translation>
    </message>
    <message>
        <source>It is still in “{workspace}”. If the backup differs, it comes back as a copy.</source>
        <translation>它仍在“{workspace}”中。如果备份与它不同，会作为副本恢复。</translation>
    </message>
    <message>
        <source>It returns to “{workspace}”, with any later messages that the trash still has.</source>
        <translation>它将回到“{workspace}”，并带上回收站中仍保留的后续消息。</translation>
    </message>
    <message>
        <source>Knowledge files: {count}</source>
        <translation>知识文件：{count}</translation>
    </message>
    <message>
        <source>Loading…</source>
        <translation>正在加载…</translation>
    </message>
    <message>
        <source>No session matches.</source>
        <translation>没有匹配的会话。</translation>
    </message>
    <message>
        <source>Nothing was changed</source>
        <translation>未做任何更改</translation>
    </message>
    <message>
        <source>Sessions</source>
        <translation>会话</translation>
    </message>
    <message>
        <source>This session has no messages.</source>
        <translation>此会话没有消息。</translation>
    </message>
</context>
<context>
    <name>BuilderView</name>
    <message>
        <source>A model writes the draft. Nothing runs until you test it.</source>
        <translation>由模型撰写草稿。在你测试之前，不会运行任何东西。</translation>
    </message>
    <message>
        <source>Describe a job that comes back: what the bot should read, what it should hand back, and how you would tell that it did well. You can change the draft afterwards.</source>
        <translation>描述一项会反复出现的工作：机器人该读什么、交回什么，以及怎样才算做得好。之后你还可以修改草稿。</translation>
    </message>
    <message>
        <source>New bot</source>
        <translation>新机器人</translation>
    </message>
    <message>
        <source>Say what it should do, such as: review yesterday&apos;s commits</source>
        <translation>说说它该做什么，例如：审查昨天的提交</translation>
    </message>
    <message>
        <source>Stop</source>
        <translation>停止</translation>
    </message>
    <message>
        <source>The reply failed</source>
        <translation>回复失败</translation>
    </message>
</context>
<context>
    <name>Changes</name>
    <message>
        <source>Changed files</source>
        <translation>已更改的文件</translation>
    </message>
    <message>
        <source>added</source>
        <translation>新增</translation>
    </message>
    <message>
        <source>by {names}</source>
        <translation>由{names}更改</translation>
    </message>
    <message>
        <source>changed</source>
        <translation>已更改</translation>
    </message>
    <message>
        <source>removed</source>
        <translation>已删除</translation>
    </message>
    <message>
        <source>this session</source>
        <translation>本会话</translation>
    </message>
    <message>
        <source>you</source>
        <translation>你</translation>
    </message>
    <message>
        <source>you or a deleted session</source>
        <translation>你或已删除的会话</translation>
    </message>
</context>
<context>
    <name>ChangesPanel</name>
    <message>
        <source>Bring Back…</source>
        <translation>带回…</translation>
    </message>
    <message>
        <source>Changes</source>
        <translation>更改</translation>
    </message>
    <message>
        <source>Changes since</source>
        <translation>更改的范围</translation>
    </message>
    <message>
        <source>Commit…</source>
        <translation>提交…</translation>
    </message>
    <message>
        <source>Comparing…</source>
        <translation>正在比较…</translation>
    </message>
    <message>
        <source>Diff</source>
        <translation>差异</translation>
    </message>
    <message>
        <source>Open the file</source>
        <translation>打开文件</translation>
    </message>
    <message>
        <source>Remove…</source>
        <translation>移除…</translation>
    </message>
    <message>
        <source>Revert the file</source>
        <translation>还原该文件</translation>
    </message>
    <message>
        <source>Send the Comment</source>
        <translation>发送评论</translation>
    </message>
    <message>
        <source>Send {count} Comments</source>
        <translation>发送 {count} 条评论</translation>
    </message>
    <message>
        <source>This session</source>
        <translation>本会话</translation>
    </message>
    <message>
        <source>This turn</source>
        <translation>本轮</translation>
    </message>
    <message>
        <source>Worktree</source>
        <translation>工作树</translation>
    </message>
</context>
<context>
    <name>ChatHeader</name>
    <message>
        <source>An UNKNOWN is a call that may have been billed but gave no count.</source>
        <translation>“未知”指可能已计费、但没有返回用量的调用。</translation>
    </message>
    <message>
        <source>Branch</source>
        <translation>分支</translation>
    </message>
    <message>
        <source>Branch {number} of {count}</source>
        <translation>分支 {number}/{count}</translation>
    </message>
    <message>
        <source>Changes</source>
        <translation>更改</translation>
    </message>
    <message>
        <source>Damaged session</source>
        <translation>损坏的会话</translation>
    </message>
    <message>
        <source>From {name}</source>
        <translation>来自 {name}</translation>
    </message>
    <message>
        <source>Show or hide the branches</source>
        <translation>显示或隐藏分支</translation>
    </message>
    <message>
        <source>Show the goal</source>
        <translation>显示目标</translation>
    </message>
    <message>
        <source>Show the team</source>
        <translation>显示团队</translation>
    </message>
    <message>
        <source>The usage ledger cannot be read.</source>
        <translation>无法读取用量账本。</translation>
    </message>
    <message>
        <source>tokens UNKNOWN</source>
        <translation>token 数未知</translation>
    </message>
    <message>
        <source>{input} tokens in and {output} out in this session.</source>
        <translation>此会话输入 {input} token，输出 {output} token。</translation>
    </message>
</context>
<context>
    <name>ChatPage</name>
    <message>
        <source>I approve the plan. Carry it out.</source>
        <translation>我批准这个计划。请执行。</translation>
    </message>
</context>
<context>
    <name>Checklist</name>
    <message>
        <source>Show all steps</source>
        <translation>显示所有步骤</translation>
    </message>
    <message>
        <source>Show only the current step</source>
        <translation>只显示当前步骤</translation>
    </message>
    <message>
        <source>{done} of {count} done</source>
        <translation>已完成 {done}/{count}</translation>
    </message>
</context>
<context>
    <name>Chip</name>
    <message>
        <source>Remove {name}</source>
        <translation>移除 {name}</translation>
    </message>
</context>
<context>
    <name>Closer</name>
    <message>
        <source>A bot is still at work</source>
        <translation>有机器人仍在工作</translation>
    </message>
    <message>
        <source>A command is still running</source>
        <translation>仍有命令在运行</translation>
    </message>
    <message>
        <source>A draft could not be saved</source>
        <translation>有一份草稿未能保存</translation>
    </message>
    <message>
        <source>A reply is still being written</source>
        <translation>仍有回复正在生成</translation>
    </message>
    <message>
        <source>A team is still at work</source>
        <translation>团队仍在工作</translation>
    </message>
    <message>
        <source>If you quit now, the text that you have not sent is lost.</source>
        <translation>如果现在退出，尚未发送的文字将会丢失。</translation>
    </message>
    <message>
        <source>Quit Anyway</source>
        <translation>仍然退出</translation>
    </message>
    <message>
        <source>Quitting stops it.</source>
        <translation>退出会停止它。</translation>
    </message>
    <message>
        <source>Quitting stops it. Its run waits for Resume on the Bots page.</source>
        <translation>退出会停止它。它的运行会在机器人页面等待恢复。</translation>
    </message>
    <message>
        <source>Quitting stops it. What has arrived is saved and marked as interrupted.</source>
        <translation>退出会停止它。已收到的内容会保存，并标记为已中断。</translation>
    </message>
    <message>
        <source>Quitting stops it. You can resume each teammate later.</source>
        <translation>退出会停止团队。之后可以逐个恢复队友。</translation>
    </message>
    <message>
        <source>Stop and Quit</source>
        <translation>停止并退出</translation>
    </message>
    <message>
        <source>Work is still under way</source>
        <translation>仍有工作在进行</translation>
    </message>
</context>
<context>
    <name>CodeWidget</name>
    <message>
        <source>Copy</source>
        <translation>复制</translation>
    </message>
</context>
<context>
    <name>CommentBar</name>
    <message>
        <source>Edit the comment</source>
        <translation>编辑评论</translation>
    </message>
    <message>
        <source>Remove the comment</source>
        <translation>删除评论</translation>
    </message>
</context>
<context>
    <name>CommentEditor</name>
    <message>
        <source>Cancel</source>
        <translation>取消</translation>
    </message>
    <message>
        <source>Comment</source>
        <translation>评论</translation>
    </message>
    <message>
        <source>What should change here?</source>
        <translation>这里应该怎么改？</translation>
    </message>
</context>
<context>
    <name>CommitDialog</name>
    <message>
        <source>Commit</source>
        <translation>提交</translation>
    </message>
    <message>
        <source>Commit message</source>
        <translation>提交说明</translation>
    </message>
    <message>
        <source>Commit to {branch}</source>
        <translation>提交到 {branch}</translation>
    </message>
    <message>
        <source>Comparing…</source>
        <translation>正在比较…</translation>
    </message>
    <message>
        <source>Drafting a message…</source>
        <translation>正在起草说明…</translation>
    </message>
    <message>
        <source>No message could be drafted</source>
        <translation>无法起草说明</translation>
    </message>
    <message>
        <source>Not committed</source>
        <translation>未提交</translation>
    </message>
    <message>
        <source>Nothing that this session changed is left to commit.</source>
        <translation>本会话的更改都已提交。</translation>
    </message>
    <message>
        <source>Only the changes shown are committed. What you have staged stays staged.</source>
        <translation>只会提交这里显示的更改。你已暂存的内容保持暂存。</translation>
    </message>
    <message>
        <source>The workspace is not trusted, so no hook runs and nothing is signed.</source>
        <translation>该工作区不受信任，因此不会运行钩子，也不会签名。</translation>
    </message>
</context>
<context>
    <name>CompareDialog</name>
    <message>
        <source>Compare branches</source>
        <translation>比较分支</translation>
    </message>
</context>
<context>
    <name>Composer</name>
    <message>
        <source>Attach files</source>
        <translation>添加附件</translation>
    </message>
    <message>
        <source>Message</source>
        <translation>消息</translation>
    </message>
    <message>
        <source>Model: {name}</source>
        <translation>模型：{name}</translation>
    </message>
    <message>
        <source>Nothing can be sent from a read-only data folder</source>
        <translation>数据文件夹是只读的，无法发送消息</translation>
    </message>
    <message>
        <source>Send</source>
        <translation>发送</translation>
    </message>
    <message>
        <source>Send (Enter). Shift+Enter breaks the line.</source>
        <translation>发送（Enter）。Shift+Enter 换行。</translation>
    </message>
    <message>
        <source>Stop</source>
        <translation>停止</translation>
    </message>
    <message>
        <source>Stop (Esc)</source>
        <translation>停止（Esc）</translation>
    </message>
    <message>
        <source>Write a message. @ attaches, / runs a command, # saves a note</source>
        <translation>输入消息。@ 添加附件，/ 运行命令，# 保存笔记</translation>
    </message>
    <message>
        <source>Write to the model. Alt+Enter keeps it until this turn ends</source>
        <translation>给模型写消息。按 Alt+Enter 则等本轮结束后再发送</translation>
    </message>
</context>
<context>
    <name>Connect</name>
    <message>
        <source>Another server…</source>
        <translation>其他服务器…</translation>
    </message>
</context>
<context>
    <name>ConnectDialog</name>
    <message>
        <source>Asking for the list of models…</source>
        <translation>正在获取模型列表…</translation>
    </message>
    <message>
        <source>Cancel</source>
        <translation>取消</translation>
    </message>
    <message>
        <source>Connect a model</source>
        <translation>连接模型</translation>
    </message>
    <message>
        <source>Connected, but {model} is not ready for work on a project.</source>
        <translation>已连接，但 {model} 还不能用于项目工作。</translation>
    </message>
    <message>
        <source>Connected. {model} called a tool and used its result.</source>
        <translation>已连接。{model} 调用了工具并使用了其结果。</translation>
    </message>
    <message>
        <source>Models found: {count}. Choose one.</source>
        <translation>找到 {count} 个模型，请选择一个。</translation>
    </message>
    <message>
        <source>Nothing is contacted until you list, test or send. A test has the model call a tool, and costs about 5,000 tokens. Your key is saved on this computer.</source>
        <translation>在你列出模型、测试或发送之前，不会联系任何服务器。测试会让模型调用一次工具，约消耗 5,000 个 token。密钥保存在这台电脑上。</translation>
    </message>
    <message>
        <source>Save</source>
        <translation>保存</translation>
    </message>
    <message>
        <source>Test connection</source>
        <translation>测试连接</translation>
    </message>
    <message>
        <source>Testing…</source>
        <translation>正在测试…</translation>
    </message>
    <message>
        <source>The provider did not accept this API key. Check it, then try again.</source>
        <translation>服务商不接受此 API 密钥。请检查后重试。</translation>
    </message>
    <message>
        <source>The server has no model. Load one there first.</source>
        <translation>该服务器没有模型。请先在那里加载一个。</translation>
    </message>
    <message>
        <source>Use It</source>
        <translation>使用</translation>
    </message>
    <message>
        <source>Use it for new sessions</source>
        <translation>用于新会话</translation>
    </message>
    <message>
        <source>Use the key in {place}…</source>
        <translation>使用 {place} 中的密钥…</translation>
    </message>
    <message>
        <source>Use this server?</source>
        <translation>使用此服务器？</translation>
    </message>
</context>
<context>
    <name>ConnectionForm</name>
    <message>
        <source>API key</source>
        <translation>API 密钥</translation>
    </message>
    <message>
        <source>Account</source>
        <translation>账户</translation>
    </message>
    <message>
        <source>Address</source>
        <translation>地址</translation>
    </message>
    <message>
        <source>Anthropic-compatible</source>
        <translation>兼容 Anthropic</translation>
    </message>
    <message>
        <source>China</source>
        <translation>中国</translation>
    </message>
    <message>
        <source>International</source>
        <translation>国际</translation>
    </message>
    <message>
        <source>Leave empty to keep the saved key</source>
        <translation>留空则沿用已保存的密钥</translation>
    </message>
    <message>
        <source>List models</source>
        <translation>列出模型</translation>
    </message>
    <message>
        <source>Model</source>
        <translation>模型</translation>
    </message>
    <message>
        <source>Name</source>
        <translation>名称</translation>
    </message>
    <message>
        <source>Only if the key is not tied to one</source>
        <translation>仅当密钥未绑定工作区时填写</translation>
    </message>
    <message>
        <source>OpenAI Responses</source>
        <translation>OpenAI Responses 协议</translation>
    </message>
    <message>
        <source>OpenAI-compatible</source>
        <translation>兼容 OpenAI</translation>
    </message>
    <message>
        <source>Optional</source>
        <translation>可选</translation>
    </message>
    <message>
        <source>Optional; shown beside its models</source>
        <translation>可选；显示在其模型旁边</translation>
    </message>
    <message>
        <source>Protocol</source>
        <translation>协议</translation>
    </message>
    <message>
        <source>Provider</source>
        <translation>服务商</translation>
    </message>
    <message>
        <source>Region</source>
        <translation>区域</translation>
    </message>
    <message>
        <source>Type a new name to add an account.</source>
        <translation>输入新名称即可添加账户。</translation>
    </message>
    <message>
        <source>Type its name, or list them</source>
        <translation>输入名称，或列出模型</translation>
    </message>
    <message>
        <source>Workspace id</source>
        <translation>工作区 ID</translation>
    </message>
</context>
<context>
    <name>Consent</name>
    <message>
        <source>No</source>
        <translation>否</translation>
    </message>
    <message>
        <source>Read and Use It</source>
        <translation>读取并使用</translation>
    </message>
    <message>
        <source>The environment variable {place} is read once.</source>
        <translation>环境变量 {place} 只会被读取一次。</translation>
    </message>
    <message>
        <source>The file {place}, which belongs to {tool}, is read once, and only its {field} is taken.</source>
        <translation>属于 {tool} 的文件 {place} 只会被读取一次，且只取其中的 {field}。</translation>
    </message>
    <message>
        <source>The key is stored in {file} as the account “{account}”, and is sent to {provider} only. You can revoke this in Settings.</source>
        <translation>密钥将以账户“{account}”保存在 {file} 中，并且只发送给 {provider}。你可以在设置中撤销。</translation>
    </message>
    <message>
        <source>Until you save another region, that is its server in China.</source>
        <translation>在你保存其他区域之前，使用的是其位于中国的服务器。</translation>
    </message>
    <message>
        <source>Use the key in {place}?</source>
        <translation>使用 {place} 中的密钥？</translation>
    </message>
</context>
<context>
    <name>ContextMeter</name>
    <message>
        <source>About {count} tokens go with the next message.</source>
        <translation>下一条消息将附带约 {count} token。</translation>
    </message>
    <message>
        <source>Compact Now</source>
        <translation>立即压缩</translation>
    </message>
    <message>
        <source>From {count} on, older messages are summarised.</source>
        <translation>达到 {count} 后，较早的消息会被总结。</translation>
    </message>
    <message>
        <source>The model&apos;s limit is {limit}.</source>
        <translation>模型的上限为 {limit}。</translation>
    </message>
    <message>
        <source>UNKNOWN</source>
        <translation>未知</translation>
    </message>
    <message>
        <source>{percent}% of context</source>
        <translation>上下文已用 {percent}%</translation>
    </message>
    <message>
        <source>≈ {count} in context</source>
        <translation>上下文 ≈ {count}</translation>
    </message>
</context>
<context>
    <name>CopyButton</name>
    <message>
        <source>Copied</source>
        <translation>已复制</translation>
    </message>
</context>
<context>
    <name>Core</name>
    <message>
        <source> It is private now.</source>
        <translation>现在它已仅限你本人访问。</translation>
    </message>
    <message>
        <source> The messages are first copied exactly as they are.</source>
        <translation> 会先原样复制这些消息。</translation>
    </message>
    <message>
        <source>(denied)</source>
        <translation>（已拒绝）</translation>
    </message>
    <message>
        <source>(failed)</source>
        <translation>（失败）</translation>
    </message>
    <message>
        <source>(its record cannot be read)</source>
        <translation>（无法读取其记录）</translation>
    </message>
    <message>
        <source>(not run)</source>
        <translation>（未运行）</translation>
    </message>
    <message>
        <source>(outcome UNKNOWN)</source>
        <translation>（结果未知）</translation>
    </message>
    <message>
        <source>(stopped)</source>
        <translation>（已停止）</translation>
    </message>
    <message>
        <source>, and without https others on the way can read what you send and your key</source>
        <translation>，而且没有 https，途中的其他人可以看到你发送的内容和密钥</translation>
    </message>
    <message>
        <source>, where a line ends in CR alone</source>
        <translation>，该处的行仅以 CR 结尾</translation>
    </message>
    <message>
        <source>, where it has the character {name}</source>
        <translation>，该处有字符 {name}</translation>
    </message>
    <message>
        <source>.mcp.json cannot be read.</source>
        <translation>无法读取 .mcp.json。</translation>
    </message>
    <message>
        <source>1 message is whole</source>
        <translation>1 条消息完好</translation>
    </message>
    <message>
        <source>A bot may have one folder, and no secrets in its memory.</source>
        <translation>机器人只能有一个文件夹，记忆中也不能有机密。</translation>
    </message>
    <message>
        <source>A bot&apos;s conversation or routine is blocked</source>
        <translation>机器人的一个对话或例行任务被阻止</translation>
    </message>
    <message>
        <source>A bot&apos;s file may have up to 25 MB.</source>
        <translation>机器人的文件最大为 25 MB。</translation>
    </message>
    <message>
        <source>A bot&apos;s run is blocked</source>
        <translation>机器人的一次运行被阻止</translation>
    </message>
    <message>
        <source>A call today gave no count, so what is left of the {name} is UNKNOWN. Acknowledge it on the Usage page to carry on.</source>
        <translation>今天有一次调用没有返回用量，因此{name}的余量未知。请在用量页面确认后继续。</translation>
    </message>
    <message>
        <source>A change to a provider was cut off</source>
        <translation>对服务商的一次修改被中断</translation>
    </message>
    <message>
        <source>A command cannot hold a NUL character.</source>
        <translation>命令不能包含 NUL 字符。</translation>
    </message>
    <message>
        <source>A copy from before a repair</source>
        <translation>修复前的副本</translation>
    </message>
    <message>
        <source>A deleted session could not be restored</source>
        <translation>有一个已删除的会话未能恢复</translation>
    </message>
    <message>
        <source>A deleted session was not restored, because {name} is already there and differs from its copy. Nothing was changed, and the copy is kept in {bundle}.</source>
        <translation>已删除的会话没有恢复，因为 {name} 已经存在，且与其副本不同。未做任何更改，副本保留在 {bundle}。</translation>
    </message>
    <message>
        <source>A deletion could not be finished</source>
        <translation>有一次删除未能完成</translation>
    </message>
    <message>
        <source>A draft cannot be read</source>
        <translation>有一份草稿无法读取</translation>
    </message>
    <message>
        <source>A file needs a short name with no slash in it.</source>
        <translation>文件需要一个不含斜杠的简短名称。</translation>
    </message>
    <message>
        <source>A file that a bot made is damaged</source>
        <translation>机器人生成的一个文件已损坏</translation>
    </message>
    <message>
        <source>A goal needs an objective and at least one criterion.</source>
        <translation>目标需要一段说明和至少一条完成标准。</translation>
    </message>
    <message>
        <source>A goal needs tools. Choose a mode other than Chat only.</source>
        <translation>目标需要使用工具。请选择“仅聊天”以外的模式。</translation>
    </message>
    <message>
        <source>A limit may be at most {most:,}.</source>
        <translation>上限最大为 {most:,}。</translation>
    </message>
    <message>
        <source>A limit must be above 0.</source>
        <translation>上限必须大于 0。</translation>
    </message>
    <message>
        <source>A memory may not hold “{word}”, as it could be a secret.</source>
        <translation>记忆中不能含有“{word}”，因为它可能是机密。</translation>
    </message>
    <message>
        <source>A merge is unfinished in this repository. Finish it first.</source>
        <translation>这个仓库中有未完成的合并。请先完成它。</translation>
    </message>
    <message>
        <source>A message was not delivered. {cause}</source>
        <translation>有一条消息未能送达。{cause}</translation>
    </message>
    <message>
        <source>A model call is not in the usage totals yet</source>
        <translation>有一次模型调用尚未计入总用量</translation>
    </message>
    <message>
        <source>A model call may have been billed, but its record cannot be read</source>
        <translation>有一次模型调用可能已计费，但其记录无法读取</translation>
    </message>
    <message>
        <source>A name may have up to 64 letters from A to Z, digits, - and _.</source>
        <translation>名字最多 64 个字符，只能用字母 A 到 Z、数字、- 和 _。</translation>
    </message>
    <message>
        <source>A new address gets none of the stored secrets. Retype or delete them.</source>
        <translation>新地址不会获得任何已保存的机密信息。请重新输入或将其删除。</translation>
    </message>
    <message>
        <source>A new session gets the last good copy from your backups, and then whatever can still be read after it. This one stays as it is.</source>
        <translation>新会话将包含备份中最后一份完好的副本，以及其后仍可读取的内容。此会话保持不变。</translation>
    </message>
    <message>
        <source>A number that is infinite or not a number cannot be stored.</source>
        <translation>无法存储无穷大或非数字的数值。</translation>
    </message>
    <message>
        <source>A power cut may undo the latest changes to files other than messages, and new sessions.</source>
        <translation>断电可能导致新会话以及消息以外文件的最新更改丢失。</translation>
    </message>
    <message>
        <source>A proxy&apos;s address looks like http://proxy.example.com:8080, or socks5://….</source>
        <translation>代理地址形如 http://proxy.example.com:8080 或 socks5://…。</translation>
    </message>
    <message>
        <source>A repair removes nothing.</source>
        <translation>修复不会移除任何内容。</translation>
    </message>
    <message>
        <source>A repair removes only the unfinished record at the end.</source>
        <translation>修复只会移除末尾未写完的记录。</translation>
    </message>
    <message>
        <source>A repair saves the last message afresh, once, and removes nothing.</source>
        <translation>修复会重新保存最后一条消息（仅一次），不会移除任何内容。</translation>
    </message>
    <message>
        <source>A reply is being written in this session.</source>
        <translation>此会话中有回复正在生成。</translation>
    </message>
    <message>
        <source>A reply that was cut off could not be put back</source>
        <translation>一条被中断的回复未能放回对话</translation>
    </message>
    <message>
        <source>A rewind could not be finished</source>
        <translation>有一次回退未能完成</translation>
    </message>
    <message>
        <source>A rewind of this session is unfinished. See Recovery.</source>
        <translation>此会话有一次回退尚未完成，请查看恢复中心。</translation>
    </message>
    <message>
        <source>A session has lost its title and folder</source>
        <translation>有一个会话丢失了标题和文件夹</translation>
    </message>
    <message>
        <source>A session is at work in this workspace. Stop it, or wait.</source>
        <translation>此工作区中有会话正在工作。请停止它，或稍等。</translation>
    </message>
    <message>
        <source>A session uses these checkpoints now, so they are kept.</source>
        <translation>现在有会话在使用这些检查点，因此予以保留。</translation>
    </message>
    <message>
        <source>A skill needs a description.</source>
        <translation>技能需要一段描述。</translation>
    </message>
    <message>
        <source>A task needs a title.</source>
        <translation>任务需要标题。</translation>
    </message>
    <message>
        <source>A team has at most {most} members at work.</source>
        <translation>一个团队最多有 {most} 名成员同时工作。</translation>
    </message>
    <message>
        <source>A title cannot be empty.</source>
        <translation>标题不能为空。</translation>
    </message>
    <message>
        <source>A tool of “{bot}” was cut off, so it may have had all, some or none of its effect.</source>
        <translation>“{bot}”的一个工具被中断，因此它可能全部、部分或完全没有生效。</translation>
    </message>
    <message>
        <source>A worktree needs a git repository with at least one commit.</source>
        <translation>工作树需要至少有一次提交的 git 仓库。</translation>
    </message>
    <message>
        <source>A worktree&apos;s name may have letters, digits, - and _.</source>
        <translation>工作树名称只能包含字母、数字、- 和 _。</translation>
    </message>
    <message>
        <source>API keys must be entered again, and kxen&apos;s logins made again.</source>
        <translation>需要重新输入 API 密钥，并在 kxen 中重新登录。</translation>
    </message>
    <message>
        <source>Acknowledge</source>
        <translation>确认</translation>
    </message>
    <message>
        <source>Acknowledge and Carry On</source>
        <translation>确认并继续</translation>
    </message>
    <message>
        <source>Acknowledge its UNKNOWN grading first.</source>
        <translation>请先确认其结果未知的评审。</translation>
    </message>
    <message>
        <source>Add it as another server</source>
        <translation>请将它添加为另一个服务器</translation>
    </message>
    <message>
        <source>Add the line {line} to {path}, so that git leaves your private data alone. Kxen Desktop could not: {error}</source>
        <translation>请在 {path} 中添加一行 {line}，让 git 忽略你的私有数据。Kxen Desktop 未能添加：{error}</translation>
    </message>
    <message>
        <source>Allow It Again</source>
        <translation>允许再次执行</translation>
    </message>
    <message>
        <source>Allowed</source>
        <translation>允许</translation>
    </message>
    <message>
        <source>Allowed by a rule</source>
        <translation>已按规则允许</translation>
    </message>
    <message>
        <source>An agent&apos;s name has up to 40 letters, digits, spaces, dots and dashes.</source>
        <translation>智能体名称最多 40 个字符，可含文字、数字、空格、点和短横线。</translation>
    </message>
    <message>
        <source>An approval was not answered in time. Retry to carry on.</source>
        <translation>有一项批准请求未及时得到答复。重试即可继续。</translation>
    </message>
    <message>
        <source>An earlier copy of this session waits to be restored. See Recovery first.</source>
        <translation>此会话有一份较早的副本正等待恢复。请先查看恢复中心。</translation>
    </message>
    <message>
        <source>An earlier try ended UNKNOWN. Acknowledge it in Recovery first.</source>
        <translation>上一次尝试的结果未知。请先在恢复中心确认。</translation>
    </message>
    <message>
        <source>An edit, a crash or a sync program may have changed it.</source>
        <translation>可能是编辑、崩溃或同步程序改动了它。</translation>
    </message>
    <message>
        <source>An entry may hold at most 256 KB.</source>
        <translation>一个条目最多 256 KB。</translation>
    </message>
    <message>
        <source>An entry needs a description and some text.</source>
        <translation>条目需要描述和正文。</translation>
    </message>
    <message>
        <source>Another process is working on that run.</source>
        <translation>另一个进程正在处理该运行。</translation>
    </message>
    <message>
        <source>Another program holds {path}. Try again in a moment.</source>
        <translation>另一个程序正占用 {path}。请稍后重试。</translation>
    </message>
    <message>
        <source>Another program is changing this session. Try again.</source>
        <translation>另一个程序正在更改此会话。请重试。</translation>
    </message>
    <message>
        <source>Another request has been stored under the key {key}.</source>
        <translation>键 {key} 下已存有另一个请求。</translation>
    </message>
    <message>
        <source>Another server is already called “{name}”. Choose another name.</source>
        <translation>已有名为“{name}”的服务器，请换一个名称。</translation>
    </message>
    <message>
        <source>Archived sessions are listed with the others again.</source>
        <translation>已归档的会话将重新与其他会话一起列出。</translation>
    </message>
    <message>
        <source>Assistant</source>
        <translation>助手</translation>
    </message>
    <message>
        <source>At {count:,} MB, it is too large to put back whole.</source>
        <translation>它有 {count:,} MB，太大，无法完整放回。</translation>
    </message>
    <message>
        <source>Attached: {name}</source>
        <translation>附件：{name}</translation>
    </message>
    <message>
        <source>Back Up Now</source>
        <translation>立即备份</translation>
    </message>
    <message>
        <source>Backups go to {folder} from now on.</source>
        <translation>从现在起，备份将保存到 {folder}。</translation>
    </message>
    <message>
        <source>Backups must be kept outside {folder}, or they would be lost with it.</source>
        <translation>备份必须保存在 {folder} 之外，否则会随它一起丢失。</translation>
    </message>
    <message>
        <source>Both are kept as they are.</source>
        <translation>两份都按原样保留。</translation>
    </message>
    <message>
        <source>Branch: {title}</source>
        <translation>分支：{title}</translation>
    </message>
    <message>
        <source>Calls that gave no count may have used the rest of its tokens.</source>
        <translation>未报告用量的调用可能已用完其剩余的 token。</translation>
    </message>
    <message>
        <source>Calls that recorded no price get today&apos;s prices.</source>
        <translation>未记录价格的调用将按今天的价格计算。</translation>
    </message>
    <message>
        <source>Calls today that may have been billed but gave no count: {count}.</source>
        <translation>今天可能已计费但没有返回用量的调用：{count} 次。</translation>
    </message>
    <message>
        <source>Can write to</source>
        <translation>可写入</translation>
    </message>
    <message>
        <source>Cancelled</source>
        <translation>已取消</translation>
    </message>
    <message>
        <source>Cannot change</source>
        <translation>不可更改</translation>
    </message>
    <message>
        <source>Cannot read</source>
        <translation>不可读取</translation>
    </message>
    <message>
        <source>Cause: {reason}.</source>
        <translation>原因：{reason}。</translation>
    </message>
    <message>
        <source>Check Again</source>
        <translation>再次检查</translation>
    </message>
    <message>
        <source>Check and Unblock</source>
        <translation>检查并解除锁定</translation>
    </message>
    <message>
        <source>Check that {parent} is writable</source>
        <translation>请检查 {parent} 是否可写</translation>
    </message>
    <message>
        <source>Checkpoints that no session uses</source>
        <translation>没有会话使用的检查点</translation>
    </message>
    <message>
        <source>Choose a folder: MCP servers need one.</source>
        <translation>请选择文件夹：MCP 服务器需要它。</translation>
    </message>
    <message>
        <source>Choose a larger model that supports tools, or use this one in Chat only mode.</source>
        <translation>请选择支持工具的更大模型，或在“仅聊天”模式下使用它。</translation>
    </message>
    <message>
        <source>Choose a workspace first.</source>
        <translation>请先选择工作区。</translation>
    </message>
    <message>
        <source>Choose from {least} to {most} bots.</source>
        <translation>请选择 {least} 到 {most} 个机器人。</translation>
    </message>
    <message>
        <source>Clear</source>
        <translation>清除</translation>
    </message>
    <message>
        <source>Confined by {mechanism}</source>
        <translation>由 {mechanism} 隔离</translation>
    </message>
    <message>
        <source>Conversation: {report}
Waiting messages: {other_report}</source>
        <translation>对话：{report}
等待中的消息：{other_report}</translation>
    </message>
    <message>
        <source>Could not save {name}: {cause}. What was saved before is unchanged. {fix}, then try again.</source>
        <translation>无法保存 {name}：{cause}。此前保存的内容没有改变。{fix}，然后重试。</translation>
    </message>
    <message>
        <source>Count It Now</source>
        <translation>立即计入</translation>
    </message>
    <message>
        <source>Count as UNKNOWN</source>
        <translation>计为未知</translation>
    </message>
    <message>
        <source>Denied</source>
        <translation>已拒绝</translation>
    </message>
    <message>
        <source>Distilling it was cut off after the model had answered.</source>
        <translation>模型已回答，但提炼过程被中断。</translation>
    </message>
    <message>
        <source>Earlier turns have no checkpoint. {note}</source>
        <translation>更早的轮次没有检查点。{note}</translation>
    </message>
    <message>
        <source>Edit {number}: {title}</source>
        <translation>编辑 {number}：{title}</translation>
    </message>
    <message>
        <source>Edit: {title}</source>
        <translation>编辑：{title}</translation>
    </message>
    <message>
        <source>Enter its key</source>
        <translation>请输入它的密钥</translation>
    </message>
    <message>
        <source>Enter the API key of the account “{account}”.</source>
        <translation>请输入账户“{account}”的 API 密钥。</translation>
    </message>
    <message>
        <source>Enter your {name} API key.</source>
        <translation>请输入你的 {name} API 密钥。</translation>
    </message>
    <message>
        <source>Every command asks.</source>
        <translation>每条命令都会询问。</translation>
    </message>
    <message>
        <source>Every copy is kept as it is.</source>
        <translation>每份副本都按原样保留。</translation>
    </message>
    <message>
        <source>Every earlier line is whole. Repair keeps a copy.</source>
        <translation>之前的每一行都完好。修复会保留一份副本。</translation>
    </message>
    <message>
        <source>Everything else works. To be safe, set KXEN_DATA_DIR to a folder on a local disk.</source>
        <translation>其他功能均正常。为稳妥起见，请将 KXEN_DATA_DIR 设为本地磁盘上的文件夹。</translation>
    </message>
    <message>
        <source>Everything is backed up.</source>
        <translation>所有内容均已备份。</translation>
    </message>
    <message>
        <source>Files have changed since you looked. Look again.</source>
        <translation>你查看之后文件又有更改，请重新查看。</translation>
    </message>
    <message>
        <source>Finished calls are kept. A resumed run does not repeat this one unasked.</source>
        <translation>已完成的调用已保留。恢复运行时不会擅自重复这一次调用。</translation>
    </message>
    <message>
        <source>Free some disk space</source>
        <translation>请释放一些磁盘空间</translation>
    </message>
    <message>
        <source>From a backup: {title}</source>
        <translation>来自备份：{title}</translation>
    </message>
    <message>
        <source>Git, a shell, an editor or an agent may act on this file without asking you.</source>
        <translation>Git、Shell、编辑器或智能体可能不经询问就执行此文件的内容。</translation>
    </message>
    <message>
        <source>Give It Up</source>
        <translation>放弃</translation>
    </message>
    <message>
        <source>Give Up</source>
        <translation>放弃</translation>
    </message>
    <message>
        <source>Give it a name of up to 120 characters.</source>
        <translation>请给它起一个不超过 120 个字符的名字。</translation>
    </message>
    <message>
        <source>Give it more on its server (-c in llama.cpp), or choose another model.</source>
        <translation>请在服务器上调大上下文（llama.cpp 用 -c），或选择其他模型。</translation>
    </message>
    <message>
        <source>Give only one server here.</source>
        <translation>此处只能填写一个服务器。</translation>
    </message>
    <message>
        <source>Give the bot its instructions.</source>
        <translation>请给机器人写下指令。</translation>
    </message>
    <message>
        <source>Give the routine a name.</source>
        <translation>请给例行任务起个名字。</translation>
    </message>
    <message>
        <source>Give the server a name.</source>
        <translation>请为服务器命名。</translation>
    </message>
    <message>
        <source>Go on toward the goal.</source>
        <translation>继续推进目标。</translation>
    </message>
    <message>
        <source>Goal: {objective}</source>
        <translation>目标：{objective}</translation>
    </message>
    <message>
        <source>Grading was cut off. It may have been billed, and its verdict is UNKNOWN.</source>
        <translation>评审被中断。可能已计费，其结论未知。</translation>
    </message>
    <message>
        <source>If others use this computer, consider replacing the keys.</source>
        <translation>如果还有其他人使用这台电脑，建议更换密钥。</translation>
    </message>
    <message>
        <source>Image: {type}, {size} KB</source>
        <translation>图片：{type}，{size} KB</translation>
    </message>
    <message>
        <source>Imported tokens leave Usage until you import again. The sessions stay.</source>
        <translation>在重新导入之前，导入的 token 不再计入用量。会话会保留。</translation>
    </message>
    <message>
        <source>In LM Studio, load the model again with a larger Context Length.</source>
        <translation>请在 LM Studio 中用更大的 Context Length 重新加载模型。</translation>
    </message>
    <message>
        <source>In auth.json, the key of “{name}” belongs under “custom:{name}”.</source>
        <translation>在 auth.json 中，“{name}”的密钥应写在“custom:{name}”下。</translation>
    </message>
    <message>
        <source>In config.toml, roles.{role} names the provider {provider}, which is not set up here.</source>
        <translation>config.toml 中的 roles.{role} 指定了服务商 {provider}，但此处尚未设置它。</translation>
    </message>
    <message>
        <source>In config.toml, {key} limits the built-in provider, and not your “{namesake}”.</source>
        <translation>config.toml 中的 {key} 限制的是内置服务商，而不是你的“{namesake}”。</translation>
    </message>
    <message>
        <source>In its front matter, {key} should be true or false.</source>
        <translation>其前置元数据中的 {key} 应为 true 或 false。</translation>
    </message>
    <message>
        <source>In {file}, these have no effect here: {keys}.</source>
        <translation>{file} 中的以下各项在此不起作用：{keys}。</translation>
    </message>
    <message>
        <source>In {file}, what stands under &quot;{key}&quot; is not started. Servers belong under &quot;mcpServers&quot;.</source>
        <translation>{file} 中“{key}”下的内容不会启动。服务器应写在“mcpServers”下。</translation>
    </message>
    <message>
        <source>Input/output error</source>
        <translation>输入/输出错误</translation>
    </message>
    <message>
        <source>Install bubblewrap, allow it user namespaces, and restart the app.</source>
        <translation>请安装 bubblewrap，允许其使用用户命名空间，然后重启应用。</translation>
    </message>
    <message>
        <source>Interrupted</source>
        <translation>已中断</translation>
    </message>
    <message>
        <source>It asks for the network.</source>
        <translation>它请求访问网络。</translation>
    </message>
    <message>
        <source>It asks to run outside the sandbox, with all your rights.</source>
        <translation>它请求在沙箱之外、以你的全部权限运行。</translation>
    </message>
    <message>
        <source>It asks to write to {folder}.</source>
        <translation>它请求写入 {folder}。</translation>
    </message>
    <message>
        <source>It called a tool, but its answer did not use the result.</source>
        <translation>它调用了工具，但回答没有用到结果。</translation>
    </message>
    <message>
        <source>It can change {names}, which is too large for a rewind.</source>
        <translation>它可以更改 {names}，其体积过大，无法回退。</translation>
    </message>
    <message>
        <source>It can still be read. It cannot go on, so make a new one.</source>
        <translation>它仍然可以阅读，但无法继续，请新建一个。</translation>
    </message>
    <message>
        <source>It could not be read, and is kept under another name.</source>
        <translation>它无法读取，已改名保留。</translation>
    </message>
    <message>
        <source>It counts as one UNKNOWN call, and its record is set aside.</source>
        <translation>它将计为一次未知调用，其记录会被搁置。</translation>
    </message>
    <message>
        <source>It did not answer within {count:g} seconds.</source>
        <translation>它未在 {count:g} 秒内响应。</translation>
    </message>
    <message>
        <source>It did not call a tool when asked to, so it cannot work on files.</source>
        <translation>它没有按要求调用工具，因此无法处理文件。</translation>
    </message>
    <message>
        <source>It has not passed a test.</source>
        <translation>它还没有通过测试。</translation>
    </message>
    <message>
        <source>It holds the file exactly as it was before.</source>
        <translation>它原样保存了修复前的文件。</translation>
    </message>
    <message>
        <source>It is finished or undone at the next start.</source>
        <translation>下次启动时会完成或撤销它。</translation>
    </message>
    <message>
        <source>It is kept, because the trash did not take it: {cause}.</source>
        <translation>回收站未能接收，因此它被保留：{cause}。</translation>
    </message>
    <message>
        <source>It is left as it is.</source>
        <translation>已保持原样。</translation>
    </message>
    <message>
        <source>It is made again when the workflow is resumed.</source>
        <translation>恢复工作流时会再次执行它。</translation>
    </message>
    <message>
        <source>It is never tried again by itself. Check what it did, then start a new run.</source>
        <translation>它绝不会自行重试。请检查它做了什么，再开始新的运行。</translation>
    </message>
    <message>
        <source>It is no longer followed.</source>
        <translation>已不再跟随。</translation>
    </message>
    <message>
        <source>It is no longer listed among the bot&apos;s files.</source>
        <translation>它不再列在该机器人的文件中。</translation>
    </message>
    <message>
        <source>It is not as it should be.</source>
        <translation>它的内容不符合预期。</translation>
    </message>
    <message>
        <source>It is not repeated unasked, and the session can go on.</source>
        <translation>未经要求不会重试，会话可以继续。</translation>
    </message>
    <message>
        <source>It is not run again unasked, and the session can go on.</source>
        <translation>它不会被擅自再次运行，会话可以继续。</translation>
    </message>
    <message>
        <source>It is not run again. Under Agent runs you can say what happened.</source>
        <translation>它不会再次运行。你可以在“智能体运行”中说明实际结果。</translation>
    </message>
    <message>
        <source>It is not shown or saved.</source>
        <translation>它不会被显示或保存。</translation>
    </message>
    <message>
        <source>It is not the JSON object that the bot&apos;s contract asks for.</source>
        <translation>这不是机器人的约定所要求的 JSON 对象。</translation>
    </message>
    <message>
        <source>It may be paid for twice, or have its effect twice.</source>
        <translation>它可能被付费两次，或生效两次。</translation>
    </message>
    <message>
        <source>It names a tool that no bot can have.</source>
        <translation>它列出了机器人不能拥有的工具。</translation>
    </message>
    <message>
        <source>It names {file}, which usually holds secrets.</source>
        <translation>它提到了 {file}，这类文件通常含有机密。</translation>
    </message>
    <message>
        <source>It needs a registered client. Add it again with &quot;oauth&quot;: {{&quot;clientId&quot;: …}}.</source>
        <translation>它需要已注册的客户端。请带上 &quot;oauth&quot;: {{&quot;clientId&quot;: …}} 重新添加。</translation>
    </message>
    <message>
        <source>It needs about {needed:,} tokens, and the model is loaded with {tokens:,}.</source>
        <translation>需要约 {needed:,} 个 token，而模型加载时只有 {tokens:,} 个。</translation>
    </message>
    <message>
        <source>It needs five fields: minute, hour, day, month and weekday.</source>
        <translation>需要五个字段：分、时、日、月和星期。</translation>
    </message>
    <message>
        <source>It reached its limit of rounds of tools.</source>
        <translation>它已达到工具轮数的上限。</translation>
    </message>
    <message>
        <source>It reached its limit of {most} tokens.</source>
        <translation>它已达到 {most} token 的上限。</translation>
    </message>
    <message>
        <source>It reached its limit of {most} turns.</source>
        <translation>它已达到 {most} 轮的上限。</translation>
    </message>
    <message>
        <source>It reached its time limit.</source>
        <translation>它已达到时间上限。</translation>
    </message>
    <message>
        <source>It runs in the sandbox.</source>
        <translation>它在沙箱中运行。</translation>
    </message>
    <message>
        <source>It runs with your rights, in no sandbox.</source>
        <translation>它以你的权限运行，没有沙箱。</translation>
    </message>
    <message>
        <source>It should name each server: {{&quot;mcpServers&quot;: {{&quot;name&quot;: {{…}}}}}}</source>
        <translation>应为每个服务器命名：{{&quot;mcpServers&quot;: {{&quot;名称&quot;: {{…}}}}}}</translation>
    </message>
    <message>
        <source>It was cut off while it ran, so it may have had all, some or none of its effect.</source>
        <translation>它在运行时被中断，因此可能已全部生效、部分生效或完全未生效。</translation>
    </message>
    <message>
        <source>It was cut off, and is finished at the next start.</source>
        <translation>它被中断了，将在下次启动时完成。</translation>
    </message>
    <message>
        <source>It was started and never finished, so it may have been paid for or taken effect.</source>
        <translation>它已开始但没有结束，因此可能已付费或已生效。</translation>
    </message>
    <message>
        <source>It was stopped.</source>
        <translation>已被停止。</translation>
    </message>
    <message>
        <source>It would go over its limit of {most} tool calls.</source>
        <translation>它将超出 {most} 次工具调用的上限。</translation>
    </message>
    <message>
        <source>Its bot is no longer active.</source>
        <translation>它的机器人已不再启用。</translation>
    </message>
    <message>
        <source>Its context is {tokens:,} tokens, and work on a project needs {least:,} or more.</source>
        <translation>它的上下文为 {tokens:,} 个 token，而项目工作至少需要 {least:,} 个。</translation>
    </message>
    <message>
        <source>Its folder is not known here. Edit the bot, and choose it.</source>
        <translation>本机不知道它的文件夹。请编辑机器人并选择文件夹。</translation>
    </message>
    <message>
        <source>Its front matter does not end with a line of three hyphens.</source>
        <translation>其前置元数据没有以三个连字符的一行结束。</translation>
    </message>
    <message>
        <source>Its front matter should be lines of the form key: value.</source>
        <translation>其 front matter 应由“键: 值”形式的行组成。</translation>
    </message>
    <message>
        <source>Its memory is full, at {most} items.</source>
        <translation>它的记忆已满，共 {most} 条。</translation>
    </message>
    <message>
        <source>Its messages are in a new session.</source>
        <translation>其消息已放入新会话。</translation>
    </message>
    <message>
        <source>Its permissions have not been granted.</source>
        <translation>它的权限尚未授予。</translation>
    </message>
    <message>
        <source>Its record cannot be read. {reason}</source>
        <translation>它的记录无法读取。{reason}</translation>
    </message>
    <message>
        <source>Its record is kept, and it is counted exactly once.</source>
        <translation>其记录已保留，并且只会计入一次。</translation>
    </message>
    <message>
        <source>Its record names other paths than those of this entry.</source>
        <translation>其记录中的路径与此条目的路径不符。</translation>
    </message>
    <message>
        <source>Its revisions are kept. Either action leaves it paused.</source>
        <translation>它的修订版都已保留。两种操作都会让它处于暂停状态。</translation>
    </message>
    <message>
        <source>Its routine was paused or removed.</source>
        <translation>它的例行任务已被暂停或移除。</translation>
    </message>
    <message>
        <source>Its run cannot be read, so the outcome is UNKNOWN.</source>
        <translation>无法读取它的运行，因此结果未知。</translation>
    </message>
    <message>
        <source>Its schedules no longer run, and must be made again.</source>
        <translation>其中的定时任务将不再运行，需要重新创建。</translation>
    </message>
    <message>
        <source>Its settings are left as they are, and no longer read.</source>
        <translation>它的设置保持原样，但不再被读取。</translation>
    </message>
    <message>
        <source>Its sign-in service cannot be reached just now.</source>
        <translation>暂时无法连接它的登录服务。</translation>
    </message>
    <message>
        <source>Its steps can no longer be shown.</source>
        <translation>它的步骤将无法再显示。</translation>
    </message>
    <message>
        <source>Its text is kept.</source>
        <translation>其文字已保留。</translation>
    </message>
    <message>
        <source>Keep Its Start in a New Session</source>
        <translation>将开头保留到新会话</translation>
    </message>
    <message>
        <source>Keep What Is Whole</source>
        <translation>保留完好的部分</translation>
    </message>
    <message>
        <source>Keep in a New Session</source>
        <translation>保留到新会话</translation>
    </message>
    <message>
        <source>Kxen Desktop met an unexpected error. The details are in its log.</source>
        <translation>Kxen Desktop 遇到意外错误。详情见日志。</translation>
    </message>
    <message>
        <source>Landlock cannot protect {path}.</source>
        <translation>Landlock 无法保护 {path}。</translation>
    </message>
    <message>
        <source>Left alone, since that checkpoint did not cover them: {names}</source>
        <translation>该检查点未包含以下文件，因此保持不动：{names}</translation>
    </message>
    <message>
        <source>Let it go on?</source>
        <translation>要让它继续吗？</translation>
    </message>
    <message>
        <source>Line {line} is not as it should be.</source>
        <translation>第 {line} 行不符合预期。</translation>
    </message>
    <message>
        <source>Line {line} of its front matter is not valid YAML.</source>
        <translation>其 front matter 的第 {line} 行不是有效的 YAML。</translation>
    </message>
    <message>
        <source>MCP servers are not started. {cause}</source>
        <translation>MCP 服务器未启动。{cause}</translation>
    </message>
    <message>
        <source>MCP servers must be added again.</source>
        <translation>需要重新添加 MCP 服务器。</translation>
    </message>
    <message>
        <source>Make Private</source>
        <translation>设为私有</translation>
    </message>
    <message>
        <source>Messages that came after the backup may be missing here.</source>
        <translation>此处可能缺少备份之后的消息。</translation>
    </message>
    <message>
        <source>Models must be connected again. Your keys stay.</source>
        <translation>需要重新连接模型。你的密钥会保留。</translation>
    </message>
    <message>
        <source>Move to Trash</source>
        <translation>移到回收站</translation>
    </message>
    <message>
        <source>Moving a piece of knowledge is unfinished</source>
        <translation>一条知识的移动尚未完成</translation>
    </message>
    <message>
        <source>Name a path under “May change”, or untick the tools that change files.</source>
        <translation>请在“可以修改”中填写路径，或取消勾选会修改文件的工具。</translation>
    </message>
    <message>
        <source>Name a path under “May read”, or untick the tools that read files.</source>
        <translation>请在“可以读取”中填写路径，或取消勾选会读取文件的工具。</translation>
    </message>
    <message>
        <source>Neither {one} nor {other} is there.</source>
        <translation>{one} 和 {other} 都不存在。</translation>
    </message>
    <message>
        <source>Network</source>
        <translation>网络</translation>
    </message>
    <message>
        <source>New session</source>
        <translation>新会话</translation>
    </message>
    <message>
        <source>No backup holds a good copy of this session. Salvage keeps what can be read.</source>
        <translation>没有备份含有此会话的完好副本。抢救会保留可读取的内容。</translation>
    </message>
    <message>
        <source>No bot here is called “{name}”. Choose from {bots}.</source>
        <translation>这里没有名为“{name}”的机器人。请从 {bots} 中选择。</translation>
    </message>
    <message>
        <source>No command can run</source>
        <translation>无法运行任何命令</translation>
    </message>
    <message>
        <source>No key is saved for the {name} account “{account}”.</source>
        <translation>{name} 账户“{account}”没有保存密钥。</translation>
    </message>
    <message>
        <source>No key is saved for {name}.</source>
        <translation>没有为 {name} 保存密钥。</translation>
    </message>
    <message>
        <source>No message in {name} can be read, so there is nothing to salvage.</source>
        <translation>{name} 中没有可读取的消息，因此无可抢救。</translation>
    </message>
    <message>
        <source>No message of yours comes before this one.</source>
        <translation>这条消息之前没有你的消息。</translation>
    </message>
    <message>
        <source>No message of yours comes before this reply.</source>
        <translation>这条回复之前没有你的消息。</translation>
    </message>
    <message>
        <source>No model is connected.</source>
        <translation>没有连接任何模型。</translation>
    </message>
    <message>
        <source>No model is connected. Connect one, then retry.</source>
        <translation>尚未连接模型。请连接一个，然后重试。</translation>
    </message>
    <message>
        <source>No other program&apos;s history is followed until you say so again.</source>
        <translation>在你再次同意之前，不会跟随任何其他程序的历史记录。</translation>
    </message>
    <message>
        <source>No session is in {folder}.</source>
        <translation>{folder} 中没有会话。</translation>
    </message>
    <message>
        <source>No session uses the checkpoints of {name}</source>
        <translation>没有会话使用 {name} 的检查点</translation>
    </message>
    <message>
        <source>No space left on device</source>
        <translation>磁盘空间不足</translation>
    </message>
    <message>
        <source>No such file or directory</source>
        <translation>文件或文件夹不存在</translation>
    </message>
    <message>
        <source>No workspace is trusted until you say so again.</source>
        <translation>在你再次确认之前，不信任任何工作区。</translation>
    </message>
    <message>
        <source>Not answered in time</source>
        <translation>未及时答复</translation>
    </message>
    <message>
        <source>Not in checkpoints, being a repository, unreadable or over 20 MB: {names}</source>
        <translation>以下内容是仓库、无法读取或超过 20 MB，不在检查点中：{names}</translation>
    </message>
    <message>
        <source>Noted.</source>
        <translation>已记下。</translation>
    </message>
    <message>
        <source>Noted. It is not made again.</source>
        <translation>已记下。不会再次执行。</translation>
    </message>
    <message>
        <source>Noted. The call stays UNKNOWN in the conversation.</source>
        <translation>已记下。该调用在对话中仍标为未知。</translation>
    </message>
    <message>
        <source>Noted. The goal goes on when you resume it.</source>
        <translation>已记录。点击继续后，目标会接着推进。</translation>
    </message>
    <message>
        <source>Noted. The run stays blocked.</source>
        <translation>已记下。这次运行仍保持阻止状态。</translation>
    </message>
    <message>
        <source>Noted. The session is not distilled again until it has new messages.</source>
        <translation>已记录。该会话有新消息之前不会再次提炼。</translation>
    </message>
    <message>
        <source>Noted. When the run is resumed, its model is told to check.</source>
        <translation>已记录。恢复该运行时，会告知模型先行核实。</translation>
    </message>
    <message>
        <source>Notes from a session are not all saved yet</source>
        <translation>某个会话的笔记尚未全部保存</translation>
    </message>
    <message>
        <source>Nothing</source>
        <translation>无</translation>
    </message>
    <message>
        <source>Nothing has been backed up for {days} days</source>
        <translation>已有 {days} 天没有备份</translation>
    </message>
    <message>
        <source>Nothing has been changed.</source>
        <translation>未做任何更改。</translation>
    </message>
    <message>
        <source>Nothing has been changed. If you have a backup of the file, put it back.</source>
        <translation>未做任何更改。如果你有该文件的备份，请将它放回。</translation>
    </message>
    <message>
        <source>Nothing has been changed. Salvage copies every readable message into a new session.</source>
        <translation>未做任何更改。抢救会把所有可读取的消息复制到新会话。</translation>
    </message>
    <message>
        <source>Nothing is sent from there until they are mended or trust is revoked.</source>
        <translation>在修正这些设置或撤销信任之前，不会从那里发送任何内容。</translation>
    </message>
    <message>
        <source>Nothing is tried again by itself.</source>
        <translation>不会自行重试任何操作。</translation>
    </message>
    <message>
        <source>Nothing more is sent against that budget until you carry on.</source>
        <translation>在你选择继续之前，不会再发送计入该预算的请求。</translation>
    </message>
    <message>
        <source>Nothing was changed, because the workspace differs in the same places. {error}</source>
        <translation>工作区在相同位置也有改动，因此未做任何更改。{error}</translation>
    </message>
    <message>
        <source>Nothing was removed.</source>
        <translation>没有移除任何内容。</translation>
    </message>
    <message>
        <source>Nothing was restored, because these files of the backup are damaged: {names}. Choose an older backup, or restore the rest without them.</source>
        <translation>未恢复任何内容，因为备份中的这些文件已损坏：{names}。请选择较早的备份，或跳过它们恢复其余内容。</translation>
    </message>
    <message>
        <source>Nothing was sent, because the budget {key} in config.toml would not be kept. Write it as {place}, or remove it.</source>
        <translation>未发送任何内容，因为 config.toml 中的预算 {key} 不会生效。请改写为 {place}，或将其删除。</translation>
    </message>
    <message>
        <source>One of its MCP servers is not set up.</source>
        <translation>它的某个 MCP 服务器尚未设置。</translation>
    </message>
    <message>
        <source>Only JSON can have required fields.</source>
        <translation>只有 JSON 才能有必填字段。</translation>
    </message>
    <message>
        <source>Only when you allow it for a command</source>
        <translation>仅在你为某条命令允许时</translation>
    </message>
    <message>
        <source>Only you can read auth.json.</source>
        <translation>只有你能读取 auth.json。</translation>
    </message>
    <message>
        <source>Open as a New Session</source>
        <translation>作为新会话打开</translation>
    </message>
    <message>
        <source>Other users can read your API keys</source>
        <translation>其他用户可以读取你的 API 密钥</translation>
    </message>
    <message>
        <source>Other users could read your API keys</source>
        <translation>其他用户此前可以读取你的 API 密钥</translation>
    </message>
    <message>
        <source>Otherwise it stays in the sandbox.</source>
        <translation>除此之外仍在沙箱中运行。</translation>
    </message>
    <message>
        <source>Output:</source>
        <translation>输出：</translation>
    </message>
    <message>
        <source>Part of the record of imported history is lost</source>
        <translation>导入历史的记录已部分丢失</translation>
    </message>
    <message>
        <source>Part of {name}</source>
        <translation>{name} 的一部分</translation>
    </message>
    <message>
        <source>Permission denied</source>
        <translation>没有权限</translation>
    </message>
    <message>
        <source>Please address these review comments.</source>
        <translation>请处理以下审查意见。</translation>
    </message>
    <message>
        <source>Possibly incomplete</source>
        <translation>可能不完整</translation>
    </message>
    <message>
        <source>Raise Context length in Ollama&apos;s settings, or start it with OLLAMA_CONTEXT_LENGTH=64000.</source>
        <translation>请在 Ollama 的设置中调大 Context length，或用 OLLAMA_CONTEXT_LENGTH=64000 启动它。</translation>
    </message>
    <message>
        <source>Read-only file system</source>
        <translation>文件系统为只读</translation>
    </message>
    <message>
        <source>Rebuild</source>
        <translation>重建</translation>
    </message>
    <message>
        <source>Recovered. Messages from the backup: {copied}. Read after it: {read}.</source>
        <translation>已恢复。来自备份的消息：{copied}。其后读取到的消息：{read}。</translation>
    </message>
    <message>
        <source>Recovered: {title}</source>
        <translation>已恢复：{title}</translation>
    </message>
    <message>
        <source>Regenerated: {title}</source>
        <translation>重新生成：{title}</translation>
    </message>
    <message>
        <source>Repair</source>
        <translation>修复</translation>
    </message>
    <message>
        <source>Repair and Keep the Text</source>
        <translation>修复并保留文本</translation>
    </message>
    <message>
        <source>Restore Anyway</source>
        <translation>仍然恢复</translation>
    </message>
    <message>
        <source>Retry starts its session anew from the saved conversation.</source>
        <translation>重试将根据已保存的对话重新开始它的会话。</translation>
    </message>
    <message>
        <source>Revoke Trust</source>
        <translation>撤销信任</translation>
    </message>
    <message>
        <source>Routines wait for your yes again.</source>
        <translation>例行任务会再次等待你同意。</translation>
    </message>
    <message>
        <source>Run the app in WSL to get a sandbox.</source>
        <translation>在 WSL 中运行本应用即可获得沙箱。</translation>
    </message>
    <message>
        <source>Runs that failed in a row: {count}.</source>
        <translation>连续失败的运行：{count}。</translation>
    </message>
    <message>
        <source>Salvage</source>
        <translation>抢救</translation>
    </message>
    <message>
        <source>Salvaged session</source>
        <translation>抢救出的会话</translation>
    </message>
    <message>
        <source>Salvaged. Any draft and waiting messages stay with the original.</source>
        <translation>已抢救。草稿和等待中的消息仍留在原会话。</translation>
    </message>
    <message>
        <source>Salvaged: {title}</source>
        <translation>已抢救：{title}</translation>
    </message>
    <message>
        <source>Save the Notes</source>
        <translation>保存笔记</translation>
    </message>
    <message>
        <source>Say how to tell that it has done well.</source>
        <translation>请说明怎样才算做得好。</translation>
    </message>
    <message>
        <source>Say what the bot is for.</source>
        <translation>请说明机器人的用途。</translation>
    </message>
    <message>
        <source>Say what the bot is to hand back.</source>
        <translation>请说明机器人要交付什么。</translation>
    </message>
    <message>
        <source>Say what the teammate is to do.</source>
        <translation>请说明队友要做什么。</translation>
    </message>
    <message>
        <source>Scheduled: {text}</source>
        <translation>定时：{text}</translation>
    </message>
    <message>
        <source>Schedules wait for your yes again.</source>
        <translation>定时任务需要你重新确认。</translation>
    </message>
    <message>
        <source>Servers on your network must be connected again.</source>
        <translation>需要重新连接局域网中的服务器。</translation>
    </message>
    <message>
        <source>Sessions may be distilled, and paid for, again.</source>
        <translation>会话可能会被再次提炼，并再次计费。</translation>
    </message>
    <message>
        <source>Set Aside</source>
        <translation>搁置</translation>
    </message>
    <message>
        <source>Settings</source>
        <translation>设置</translation>
    </message>
    <message>
        <source>Several files are named {name}.</source>
        <translation>有多个文件名为 {name}。</translation>
    </message>
    <message>
        <source>Sign in to it in Settings → Agents.</source>
        <translation>请在“设置 → 智能体”中登录。</translation>
    </message>
    <message>
        <source>Signing in failed: {cause}</source>
        <translation>登录失败：{cause}</translation>
    </message>
    <message>
        <source>Some lines of {name} are damaged or missing. The tokens that they held are UNKNOWN.</source>
        <translation>{name} 中有些行已损坏或缺失。其中记录的 token 数未知。</translation>
    </message>
    <message>
        <source>Some of a sub-agent&apos;s steps cannot be read</source>
        <translation>子智能体的部分步骤无法读取</translation>
    </message>
    <message>
        <source>Something is missing here: {where} of the original could not be read.</source>
        <translation>此处有内容缺失：原文件的{where}无法读取。</translation>
    </message>
    <message>
        <source>Something that a bot did is in doubt</source>
        <translation>机器人做过的某件事存疑</translation>
    </message>
    <message>
        <source>Start the app outside any other sandbox.</source>
        <translation>请在其他沙箱之外启动应用。</translation>
    </message>
    <message>
        <source>Stop Following</source>
        <translation>停止跟随</translation>
    </message>
    <message>
        <source>Stopped at the model&apos;s output limit</source>
        <translation>已在模型的输出上限处停止</translation>
    </message>
    <message>
        <source>Sub-agent: {task}</source>
        <translation>子智能体：{task}</translation>
    </message>
    <message>
        <source>Such a file usually holds secrets. What is read goes to the model&apos;s provider.</source>
        <translation>这类文件通常含有机密。读取的内容会发送给模型的服务商。</translation>
    </message>
    <message>
        <source>Take {number}, {model}: {title}</source>
        <translation>第 {number} 版，{model}：{title}</translation>
    </message>
    <message>
        <source>Task {id} is over already.</source>
        <translation>任务 {id} 已经结束。</translation>
    </message>
    <message>
        <source>Task {id} was given up, so nothing can wait for it.</source>
        <translation>任务 {id} 已被放弃，不能再等待它。</translation>
    </message>
    <message>
        <source>Text that is not valid Unicode cannot be stored.</source>
        <translation>无法存储不是有效 Unicode 的文本。</translation>
    </message>
    <message>
        <source>That checkpoint was made by a later version of Kxen Desktop.</source>
        <translation>该检查点由更新版本的 Kxen Desktop 创建。</translation>
    </message>
    <message>
        <source>That draft has been replaced since.</source>
        <translation>该草稿此后已被替换。</translation>
    </message>
    <message>
        <source>That file is gone, or in the trash.</source>
        <translation>该文件已不存在，或在回收站中。</translation>
    </message>
    <message>
        <source>That goal has ended.</source>
        <translation>该目标已结束。</translation>
    </message>
    <message>
        <source>That goal no longer exists.</source>
        <translation>该目标已不存在。</translation>
    </message>
    <message>
        <source>That has been dealt with.</source>
        <translation>这已经处理过了。</translation>
    </message>
    <message>
        <source>That is finished now.</source>
        <translation>现已完成。</translation>
    </message>
    <message>
        <source>That is no longer in its memory.</source>
        <translation>它的记忆中已没有这一条。</translation>
    </message>
    <message>
        <source>That message is no longer waiting: it has been sent or removed.</source>
        <translation>该消息已不在等待中：它已被发送或移除。</translation>
    </message>
    <message>
        <source>That reply has been dealt with.</source>
        <translation>该回复已经处理过了。</translation>
    </message>
    <message>
        <source>That run has no UNKNOWN operation {id}.</source>
        <translation>该运行中没有结果未知的操作 {id}。</translation>
    </message>
    <message>
        <source>That schedule no longer exists.</source>
        <translation>该定时任务已不存在。</translation>
    </message>
    <message>
        <source>That time never comes again.</source>
        <translation>这个时间不会再到来。</translation>
    </message>
    <message>
        <source>That turn has no checkpoint: none was taken, or it has been pruned.</source>
        <translation>那一轮没有检查点：当时未创建，或已被清理。</translation>
    </message>
    <message>
        <source>That workflow is running already.</source>
        <translation>该工作流已在运行。</translation>
    </message>
    <message>
        <source>The JSON object lacks {fields}.</source>
        <translation>JSON 对象缺少 {fields}。</translation>
    </message>
    <message>
        <source>The MCP server {name} is not ready: {cause}</source>
        <translation>MCP 服务器 {name} 尚未就绪：{cause}</translation>
    </message>
    <message>
        <source>The account has no credit left. Top it up, or choose another model.</source>
        <translation>账户余额不足。请充值，或选择其他模型。</translation>
    </message>
    <message>
        <source>The account&apos;s name</source>
        <translation>账户名称</translation>
    </message>
    <message>
        <source>The address</source>
        <translation>地址</translation>
    </message>
    <message>
        <source>The address is not valid.</source>
        <translation>地址无效。</translation>
    </message>
    <message>
        <source>The address of SearXNG {cause}.</source>
        <translation>SearXNG 的地址{cause}。</translation>
    </message>
    <message>
        <source>The agent is not given the MCP server {name}: {cause}</source>
        <translation>未向智能体提供 MCP 服务器 {name}：{cause}</translation>
    </message>
    <message>
        <source>The agent starts anew from the saved conversation.</source>
        <translation>智能体将根据已保存的对话重新开始。</translation>
    </message>
    <message>
        <source>The agent&apos;s reply grew beyond what one message can hold, so it was stopped.</source>
        <translation>智能体的回复超出了一条消息的容量，已被停止。</translation>
    </message>
    <message>
        <source>The agents must be added again.</source>
        <translation>需要重新添加智能体。</translation>
    </message>
    <message>
        <source>The agents&apos; secret variables must be entered again.</source>
        <translation>需要重新输入智能体的机密变量。</translation>
    </message>
    <message>
        <source>The app was not running at that time.</source>
        <translation>当时应用没有在运行。</translation>
    </message>
    <message>
        <source>The backup could not be finished: {cause}. The earlier ones are whole.</source>
        <translation>备份未能完成：{cause}。之前的备份完好。</translation>
    </message>
    <message>
        <source>The backup folder {folder} is not there. Connect its disk, or choose a folder in Settings → Storage.</source>
        <translation>备份文件夹 {folder} 不存在。请连接其磁盘，或在“设置 → 存储”中选择文件夹。</translation>
    </message>
    <message>
        <source>The backup {backup} has no session {id}.</source>
        <translation>备份 {backup} 中没有会话 {id}。</translation>
    </message>
    <message>
        <source>The backup {id} is damaged: {reason}.</source>
        <translation>备份 {id} 已损坏：{reason}。</translation>
    </message>
    <message>
        <source>The bot has left the conversation.</source>
        <translation>机器人已离开该对话。</translation>
    </message>
    <message>
        <source>The bot is paused, and can be resumed.</source>
        <translation>机器人已暂停，可以恢复。</translation>
    </message>
    <message>
        <source>The bot “{bot}” is blocked</source>
        <translation>机器人“{bot}”被阻止</translation>
    </message>
    <message>
        <source>The bot, run, routine or conversation that it records is no longer listed.</source>
        <translation>它所记录的机器人、运行、例行任务或对话不再列出。</translation>
    </message>
    <message>
        <source>The branch that held the dropped messages has been deleted or cut.</source>
        <translation>保存被舍弃消息的分支已被删除或截短。</translation>
    </message>
    <message>
        <source>The browser did not come back within five minutes.</source>
        <translation>浏览器在五分钟内没有返回。</translation>
    </message>
    <message>
        <source>The budget goes on from what is known, so it may be overspent.</source>
        <translation>预算将按已知用量继续计算，因此可能超支。</translation>
    </message>
    <message>
        <source>The budget is open again.</source>
        <translation>预算已重新开放。</translation>
    </message>
    <message>
        <source>The call is counted.</source>
        <translation>该调用已计入。</translation>
    </message>
    <message>
        <source>The catalogue was not fetched: {cause}. The one you have stays in use.</source>
        <translation>未能获取模型目录：{cause}。将继续使用现有目录。</translation>
    </message>
    <message>
        <source>The command has a quote that is not closed.</source>
        <translation>命令中有未闭合的引号。</translation>
    </message>
    <message>
        <source>The command is empty.</source>
        <translation>命令为空。</translation>
    </message>
    <message>
        <source>The command seems to hold a key. Give that as a variable, which is kept privately.</source>
        <translation>命令中似乎含有密钥。请改用变量提供，它会被私密保存。</translation>
    </message>
    <message>
        <source>The comments that you have not sent are no longer shown.</source>
        <translation>尚未发送的评论不再显示。</translation>
    </message>
    <message>
        <source>The connection was lost before the reply ended. Retry to ask again.</source>
        <translation>回复结束前连接已断开。重试可重新提问。</translation>
    </message>
    <message>
        <source>The conversation has moved on since.</source>
        <translation>对话此后已有新的进展。</translation>
    </message>
    <message>
        <source>The conversation is paused, or over.</source>
        <translation>对话已暂停或已结束。</translation>
    </message>
    <message>
        <source>The conversation is too long for this model. Send /compact, or choose a model with a larger context.</source>
        <translation>对话对此模型来说太长了。请发送 /compact，或选择上下文更大的模型。</translation>
    </message>
    <message>
        <source>The conversation is whole, and has the sub-agent&apos;s result.</source>
        <translation>对话完好，其中有子智能体的结果。</translation>
    </message>
    <message>
        <source>The conversation stays as it is now. Undo Rewind puts back any file that was changed.</source>
        <translation>对话保持现状。“撤销回退”可以还原所有被更改的文件。</translation>
    </message>
    <message>
        <source>The conversation was compacted</source>
        <translation>对话已压缩</translation>
    </message>
    <message>
        <source>The copy goes to the system trash. Nothing else depends on it.</source>
        <translation>该副本将移到系统回收站。没有其他内容依赖它。</translation>
    </message>
    <message>
        <source>The data folder {root} is in use by kxen, Kxen Desktop or a kxenctl command. Close that program, then try again.</source>
        <translation>数据文件夹 {root} 正被 kxen、Kxen Desktop 或 kxenctl 命令使用。请关闭该程序，然后重试。</translation>
    </message>
    <message>
        <source>The data folder {root} is read-only, so nothing in it can be changed. To work with it, copy it to a place where you can write.</source>
        <translation>数据文件夹 {root} 是只读的，其中的内容无法更改。如需使用，请把它复制到可写的位置。</translation>
    </message>
    <message>
        <source>The days that can be read stay. The others are added up from the log of calls, and marked as UNKNOWN because kxen&apos;s own calls are not in it.</source>
        <translation>能读取的日期会保留。其余日期根据调用日志重新累计，并标为 UNKNOWN，因为 kxen 自己的调用不在日志中。</translation>
    </message>
    <message>
        <source>The disk did not confirm a change to {name}</source>
        <translation>磁盘没有确认对 {name} 的更改</translation>
    </message>
    <message>
        <source>The disk did not confirm the last change</source>
        <translation>磁盘没有确认最近一次更改</translation>
    </message>
    <message>
        <source>The disk did not confirm the last change to {name}: {cause}. To keep it safe, nothing more is written there. Check the disk and its free space, then choose Repair.</source>
        <translation>磁盘没有确认对 {name} 的最近一次更改：{cause}。为保安全，不再向其中写入。请检查磁盘及其剩余空间，然后选择“修复”。</translation>
    </message>
    <message>
        <source>The draft has changed since. Review it again.</source>
        <translation>草稿在此之后有改动。请重新审阅。</translation>
    </message>
    <message>
        <source>The draft is set aside.</source>
        <translation>草稿已搁置。</translation>
    </message>
    <message>
        <source>The embeddings are made, and paid for, again.</source>
        <translation>嵌入将重新生成，并再次计费。</translation>
    </message>
    <message>
        <source>The end of its error output:</source>
        <translation>其错误输出的末尾：</translation>
    </message>
    <message>
        <source>The entry is moved.</source>
        <translation>条目已移动。</translation>
    </message>
    <message>
        <source>The evidence was not accepted.</source>
        <translation>证据未被接受。</translation>
    </message>
    <message>
        <source>The file is kept under another name. {cost}</source>
        <translation>该文件将改名保留。{cost}</translation>
    </message>
    <message>
        <source>The file is untouched, and nothing is written to it. You can mend it in an editor.</source>
        <translation>该文件未被改动，也不会再写入。你可以用编辑器修正它。</translation>
    </message>
    <message>
        <source>The file stays as it is now. Your last change to it is kept apart.</source>
        <translation>文件保持现状。你对它的最后一次修改会另行保存。</translation>
    </message>
    <message>
        <source>The file stays as it is. Tokens of history that the other program has deleted are given up, so Usage shows imported tokens as a lower bound from now on. An imported session that you deleted here may come back.</source>
        <translation>文件保持原样。其他程序已删除的历史记录的 token 将被放弃，因此“用量”今后会将导入的 token 数显示为下限。你在这里删除过的导入会话可能会重新出现。</translation>
    </message>
    <message>
        <source>The files and messages as they were before it are kept.</source>
        <translation>回退之前的文件和消息均已保留。</translation>
    </message>
    <message>
        <source>The files stay as they are now. The last change may be missing from them.</source>
        <translation>文件保持现状，其中可能缺少最后一次修改。</translation>
    </message>
    <message>
        <source>The files stay where they are.</source>
        <translation>文件保留在原处。</translation>
    </message>
    <message>
        <source>The folder {folder} cannot be opened: {strerror}.</source>
        <translation>无法打开文件夹 {folder}：{strerror}。</translation>
    </message>
    <message>
        <source>The folder {folder} does not exist.</source>
        <translation>文件夹 {folder} 不存在。</translation>
    </message>
    <message>
        <source>The folder {folder} no longer exists. Put it back, or if it has moved, choose More → Recovery → Moved Workspaces.</source>
        <translation>文件夹 {folder} 已不存在。请将它放回原处；如果它已移动，请选择“更多 → 恢复中心 → 已移动的工作区”。</translation>
    </message>
    <message>
        <source>The goal is blocked. See why in the Goal panel, and resume it.</source>
        <translation>目标已受阻。请在目标面板中查看原因，然后继续。</translation>
    </message>
    <message>
        <source>The goal must be set again. Usage keeps what it spent.</source>
        <translation>需要重新设置目标。用量中仍保留其花费。</translation>
    </message>
    <message>
        <source>The goal waits, and is not graded again unasked.</source>
        <translation>目标保持等待，不会擅自重新评审。</translation>
    </message>
    <message>
        <source>The goal&apos;s budget is used up. Adjust it in the Goal panel, or send a new message to chat without the goal.</source>
        <translation>目标的预算已用完。请在“目标”面板中调整预算，或发送新消息，在目标之外继续对话。</translation>
    </message>
    <message>
        <source>The goal&apos;s budget is used up. Adjust it to go on.</source>
        <translation>目标的预算已用完。调整后可继续。</translation>
    </message>
    <message>
        <source>The grader</source>
        <translation>评审模型</translation>
    </message>
    <message>
        <source>The grader did not give one verdict for each criterion.</source>
        <translation>评审模型没有为每条标准各给出一个结论。</translation>
    </message>
    <message>
        <source>The grading failed. Resume grades again.</source>
        <translation>评审失败。继续后将重新评审。</translation>
    </message>
    <message>
        <source>The history of {name} cannot be copied</source>
        <translation>无法复制 {name} 的历史记录</translation>
    </message>
    <message>
        <source>The hook after {tool} failed: {cause}</source>
        <translation>{tool} 之后的钩子失败：{cause}</translation>
    </message>
    <message>
        <source>The installation failed.</source>
        <translation>安装失败。</translation>
    </message>
    <message>
        <source>The key holds a character that no key has.</source>
        <translation>密钥中含有不该出现的字符。</translation>
    </message>
    <message>
        <source>The key may not hold several lines.</source>
        <translation>密钥不能包含多行内容。</translation>
    </message>
    <message>
        <source>The last message has its reply, so there is nothing to retry.</source>
        <translation>最后一条消息已有回复，无需重试。</translation>
    </message>
    <message>
        <source>The last message was only partly saved</source>
        <translation>最后一条消息只保存了一部分</translation>
    </message>
    <message>
        <source>The last message was only partly saved, so it needs a repair.</source>
        <translation>最后一条消息只保存了一部分，需要修复。</translation>
    </message>
    <message>
        <source>The limit is {limit}.</source>
        <translation>上限为 {limit}。</translation>
    </message>
    <message>
        <source>The lines before the damage stay in use, and the whole file is kept under another name. What the rest recorded is UNKNOWN, so if you resume that work, some of it may be done and paid for again.</source>
        <translation>损坏处之前的行继续使用，整个文件会以另一个名称保留。其余部分记录的内容为 UNKNOWN，因此如果继续那项工作，其中一部分可能会被再次执行并计费。</translation>
    </message>
    <message>
        <source>The list of notifications starts empty.</source>
        <translation>通知列表将被清空。</translation>
    </message>
    <message>
        <source>The list of recent folders starts empty. No session is affected.</source>
        <translation>最近使用的文件夹列表将被清空。会话不受影响。</translation>
    </message>
    <message>
        <source>The lists of models must be fetched again.</source>
        <translation>需要重新获取模型列表。</translation>
    </message>
    <message>
        <source>The log of messages goes to the system trash.</source>
        <translation>消息日志将移到系统回收站。</translation>
    </message>
    <message>
        <source>The message is empty.</source>
        <translation>消息是空的。</translation>
    </message>
    <message>
        <source>The model did not take an image. Retry to ask it without the images.</source>
        <translation>模型不接受图片。重试将不带图片再问一次。</translation>
    </message>
    <message>
        <source>The model is sent the whole conversation again, in place of its summary.</source>
        <translation>模型会重新收到完整的对话，而不是摘要。</translation>
    </message>
    <message>
        <source>The model keeps making the same calls, and gets the same results.</source>
        <translation>模型在反复进行相同的调用，并得到相同的结果。</translation>
    </message>
    <message>
        <source>The model sent an empty reply. Retry, or choose another model.</source>
        <translation>模型返回了空回复。请重试，或选择其他模型。</translation>
    </message>
    <message>
        <source>The model server is not running. Start it, then retry.</source>
        <translation>模型服务器没有运行。请启动它，然后重试。</translation>
    </message>
    <message>
        <source>The model used no tool, or none worked.</source>
        <translation>模型没有使用任何工具，或工具都失败了。</translation>
    </message>
    <message>
        <source>The model&apos;s answer was not a list of notes.</source>
        <translation>模型的回答不是笔记列表。</translation>
    </message>
    <message>
        <source>The model&apos;s name</source>
        <translation>模型名称</translation>
    </message>
    <message>
        <source>The name</source>
        <translation>名称</translation>
    </message>
    <message>
        <source>The name of {directory} is not valid UTF-8. Rename it.</source>
        <translation>{directory} 的名称不是有效的 UTF-8，请重命名。</translation>
    </message>
    <message>
        <source>The name of {path} is not valid Unicode.</source>
        <translation>{path} 的名称不是有效的 Unicode。</translation>
    </message>
    <message>
        <source>The name “{name}” is taken.</source>
        <translation>名字“{name}”已被占用。</translation>
    </message>
    <message>
        <source>The next message, from {where} of the original, names another session.</source>
        <translation>下一条消息（来自原文件的{where}）标注的是另一个会话。</translation>
    </message>
    <message>
        <source>The notes are saved.</source>
        <translation>笔记已保存。</translation>
    </message>
    <message>
        <source>The other totals are right. kxen does not start until this is settled.</source>
        <translation>其他合计是正确的。此问题解决之前，kxen 无法启动。</translation>
    </message>
    <message>
        <source>The outcome of a bot&apos;s tool call is UNKNOWN</source>
        <translation>机器人的一次工具调用结果未知</translation>
    </message>
    <message>
        <source>The outcome of a tool call is UNKNOWN</source>
        <translation>有一次工具调用的结果未知</translation>
    </message>
    <message>
        <source>The outcome of a workflow&apos;s call is UNKNOWN</source>
        <translation>工作流的一次调用结果未知</translation>
    </message>
    <message>
        <source>The outcome of an agent&apos;s tool call is UNKNOWN</source>
        <translation>智能体的一次工具调用结果未知</translation>
    </message>
    <message>
        <source>The page redirects to this computer or its network.</source>
        <translation>该网页重定向到本机或其所在的网络。</translation>
    </message>
    <message>
        <source>The permissions of auth.json allowed it.</source>
        <translation>auth.json 的权限允许这样做。</translation>
    </message>
    <message>
        <source>The program {name} was not found.</source>
        <translation>找不到程序 {name}。</translation>
    </message>
    <message>
        <source>The provider declined to answer. Rephrase the message, or choose another model.</source>
        <translation>服务商拒绝回答。请换一种说法，或选择其他模型。</translation>
    </message>
    <message>
        <source>The provider did not accept the API key. Connect the model again with a valid key.</source>
        <translation>服务商不接受此 API 密钥。请用有效的密钥重新连接模型。</translation>
    </message>
    <message>
        <source>The provider does not show this model&apos;s reasoning to your account. Retry to go without.</source>
        <translation>服务商不向你的账户显示此模型的推理内容。重试将不再请求它。</translation>
    </message>
    <message>
        <source>The provider ended the reply before it was whole. Retry to ask again.</source>
        <translation>服务商在回复完成前结束了它。重试可再问一次。</translation>
    </message>
    <message>
        <source>The provider is “{provider}”.</source>
        <translation>服务商是“{provider}”。</translation>
    </message>
    <message>
        <source>The provider no longer accepts the model&apos;s earlier reasoning. Retry to go on without it.</source>
        <translation>服务商不再接受模型之前的推理内容。重试将不带这些内容继续。</translation>
    </message>
    <message>
        <source>The provider refused access. Check that your key may use this model.</source>
        <translation>服务商拒绝访问。请确认你的密钥有权使用此模型。</translation>
    </message>
    <message>
        <source>The provider&apos;s rate limit was reached. Wait a little, then retry.</source>
        <translation>已达到服务商的速率限制。请稍等片刻再重试。</translation>
    </message>
    <message>
        <source>The proxy or certificate settings cannot be used. Check them in Settings, and the variables HTTPS_PROXY, ALL_PROXY and SSL_CERT_FILE.</source>
        <translation>代理或证书设置无法使用。请检查设置，以及环境变量 HTTPS_PROXY、ALL_PROXY 和 SSL_CERT_FILE。</translation>
    </message>
    <message>
        <source>The reasoning effort, output limit and instructions must be set again.</source>
        <translation>需要重新设置推理强度、输出上限和指令。</translation>
    </message>
    <message>
        <source>The record can be read now, and is counted at the next start.</source>
        <translation>该记录现在可以读取了，将在下次启动时计入。</translation>
    </message>
    <message>
        <source>The record is gone, so nothing was counted.</source>
        <translation>该记录已不存在，因此没有计入。</translation>
    </message>
    <message>
        <source>The reply broke off.</source>
        <translation>回复中断了。</translation>
    </message>
    <message>
        <source>The reply ended with the reason “{finish}”.</source>
        <translation>回复因“{finish}”而结束。</translation>
    </message>
    <message>
        <source>The reply failed: {cause}</source>
        <translation>回复失败：{cause}</translation>
    </message>
    <message>
        <source>The reply is back in its conversation.</source>
        <translation>回复已放回原对话。</translation>
    </message>
    <message>
        <source>The reply is in a session of its own.</source>
        <translation>回复已放入单独的会话。</translation>
    </message>
    <message>
        <source>The request may have been billed, but no notes came of it.</source>
        <translation>请求可能已计费，但没有得到笔记。</translation>
    </message>
    <message>
        <source>The result of distilling a session is UNKNOWN</source>
        <translation>提炼会话的结果未知</translation>
    </message>
    <message>
        <source>The rewind is finished.</source>
        <translation>回退已完成。</translation>
    </message>
    <message>
        <source>The risk stays, and you are not warned of it again.</source>
        <translation>风险依然存在，但不会再提醒你。</translation>
    </message>
    <message>
        <source>The routine is paused, or its last run is not over.</source>
        <translation>例行任务已暂停，或上一次运行尚未结束。</translation>
    </message>
    <message>
        <source>The run before it was not over.</source>
        <translation>上一次运行尚未结束。</translation>
    </message>
    <message>
        <source>The run no longer waits for that.</source>
        <translation>这次运行已不再等待它。</translation>
    </message>
    <message>
        <source>The sandbox cannot label {path}. It needs a folder on a local NTFS disk, of which you have full control.</source>
        <translation>沙箱无法标记 {path}。它需要位于本地 NTFS 磁盘上、且你拥有完全控制权限的文件夹。</translation>
    </message>
    <message>
        <source>The sandbox does not label more than {count} files.</source>
        <translation>沙箱最多只标记 {count} 个文件。</translation>
    </message>
    <message>
        <source>The sandbox does not label your whole home folder.</source>
        <translation>沙箱不会标记你的整个主文件夹。</translation>
    </message>
    <message>
        <source>The sandbox is turned off in config.toml.</source>
        <translation>沙箱已在 config.toml 中关闭。</translation>
    </message>
    <message>
        <source>The sandbox limits only where a command writes. It can read all your files, secrets included, and reach the network. It can also write to shares, FAT disks, LocalLow and the folders of other confined commands.</source>
        <translation>沙箱只限制命令的写入位置。命令可以读取你的所有文件（包括机密），也可以访问网络。它还可以写入网络共享、FAT 磁盘、LocalLow 以及其他受限命令的文件夹。</translation>
    </message>
    <message>
        <source>The script failed: {cause}.</source>
        <translation>脚本失败：{cause}。</translation>
    </message>
    <message>
        <source>The script was stopped at its memory limit of {megabytes} MB (sandbox.memory_limit_mb in config.toml).</source>
        <translation>脚本达到 {megabytes} MB 的内存上限，已被停止（config.toml 中的 sandbox.memory_limit_mb）。</translation>
    </message>
    <message>
        <source>The script was stopped at its time limit of {seconds} s (sandbox.workflow_timeout_seconds in config.toml).</source>
        <translation>脚本达到 {seconds} 秒的时间上限，已被停止（config.toml 中的 sandbox.workflow_timeout_seconds）。</translation>
    </message>
    <message>
        <source>The script&apos;s process ended without a result.</source>
        <translation>脚本的进程已结束，但没有结果。</translation>
    </message>
    <message>
        <source>The search index cannot be used: {cause}. Your sessions are not affected.</source>
        <translation>无法使用搜索索引：{cause}。你的会话不受影响。</translation>
    </message>
    <message>
        <source>The server could not be reached. Check the address and your connection.</source>
        <translation>无法连接到服务器。请检查地址和网络连接。</translation>
    </message>
    <message>
        <source>The server did not answer in time.</source>
        <translation>服务器没有及时应答。</translation>
    </message>
    <message>
        <source>The server did not answer like a model. Check the address and the protocol.</source>
        <translation>服务器的响应不像模型。请检查地址和协议。</translation>
    </message>
    <message>
        <source>The server does not know this model or address. Check both.</source>
        <translation>服务器不认识此模型或地址，请两者都检查一下。</translation>
    </message>
    <message>
        <source>The server had a problem of its own. Wait a little, then retry.</source>
        <translation>服务器自身出了问题。请稍等片刻再重试。</translation>
    </message>
    <message>
        <source>The server has stopped.</source>
        <translation>服务器已停止。</translation>
    </message>
    <message>
        <source>The server rejected the request. Its reason is below.</source>
        <translation>服务器拒绝了请求，原因见下方。</translation>
    </message>
    <message>
        <source>The server says that this model cannot use tools.</source>
        <translation>服务器表示此模型不能使用工具。</translation>
    </message>
    <message>
        <source>The server sent a message of more than 16 MB.</source>
        <translation>服务器发送了超过 16 MB 的消息。</translation>
    </message>
    <message>
        <source>The server sent more than Kxen Desktop takes, so it was cut off.</source>
        <translation>服务器发送的内容超出了 Kxen Desktop 的上限，已被截断。</translation>
    </message>
    <message>
        <source>The server stopped responding. Retry when it is ready.</source>
        <translation>服务器停止了响应。请在它就绪后重试。</translation>
    </message>
    <message>
        <source>The server would cut this conversation to fit its context, so it was not sent.</source>
        <translation>服务器会截断这段对话以适应其上下文，因此没有发送。</translation>
    </message>
    <message>
        <source>The server&apos;s sign-in address is not a web page.</source>
        <translation>服务器的登录地址不是网页。</translation>
    </message>
    <message>
        <source>The session already holds a different message with the id {message_id}. Nothing was changed.</source>
        <translation>会话中已有另一条 ID 为 {message_id} 的消息。未做任何更改。</translation>
    </message>
    <message>
        <source>The session goes on without that reply.</source>
        <translation>会话将在没有该回复的情况下继续。</translation>
    </message>
    <message>
        <source>The session goes to the system trash as it is, and can be restored from there.</source>
        <translation>会话将按原样移到系统回收站，可以从那里恢复。</translation>
    </message>
    <message>
        <source>The session has changed since you were asked. Look again.</source>
        <translation>在询问你之后会话又有变化，请重新查看。</translation>
    </message>
    <message>
        <source>The session has no message {message_id}.</source>
        <translation>会话中没有消息 {message_id}。</translation>
    </message>
    <message>
        <source>The session is in the system trash.</source>
        <translation>会话已在系统回收站中。</translation>
    </message>
    <message>
        <source>The session is kept, because one of its calls could not be counted yet.</source>
        <translation>会话已保留，因为其中有一次调用尚未能计入用量。</translation>
    </message>
    <message>
        <source>The session is kept, because the trash did not take it: {cause}.</source>
        <translation>回收站未能接收，因此会话被保留：{cause}。</translation>
    </message>
    <message>
        <source>The session is repaired.</source>
        <translation>会话已修复。</translation>
    </message>
    <message>
        <source>The session is restored.</source>
        <translation>会话已恢复。</translation>
    </message>
    <message>
        <source>The session {id} is here already.</source>
        <translation>会话 {id} 已存在。</translation>
    </message>
    <message>
        <source>The session {session_id} is not in the trash.</source>
        <translation>回收站中没有会话 {session_id}。</translation>
    </message>
    <message>
        <source>The session&apos;s goal has used up its budget.</source>
        <translation>本会话的目标已用完预算。</translation>
    </message>
    <message>
        <source>The sessions are safe. What the other program still has is counted again when it is next imported or followed.</source>
        <translation>会话完好。其他程序仍保留的内容会在下次导入或跟随时重新计入。</translation>
    </message>
    <message>
        <source>The settings are consistent again.</source>
        <translation>设置已恢复一致。</translation>
    </message>
    <message>
        <source>The settings of {directory} cannot be read</source>
        <translation>无法读取 {directory} 的设置</translation>
    </message>
    <message>
        <source>The settings stay as they are. So that no key goes to the wrong address, you must enter the keys of your own servers again. The old ones are kept in a file.</source>
        <translation>设置保持现状。为避免密钥发往错误的地址，你需要重新输入自有服务器的密钥。旧密钥会保存在一个文件中。</translation>
    </message>
    <message>
        <source>The summary was cut short, so it is not used.</source>
        <translation>摘要被截断，因此不予使用。</translation>
    </message>
    <message>
        <source>The system&apos;s proxy and certificates are used.</source>
        <translation>将使用系统的代理和证书。</translation>
    </message>
    <message>
        <source>The team has no member “{name}”.</source>
        <translation>团队中没有成员“{name}”。</translation>
    </message>
    <message>
        <source>The team has taken {most} turns since you last spoke.</source>
        <translation>自你上次发言以来，团队已进行了 {most} 轮。</translation>
    </message>
    <message>
        <source>The teammate goes on without that reply.</source>
        <translation>队友会在没有该回复的情况下继续。</translation>
    </message>
    <message>
        <source>The theme and the window&apos;s place go back to their defaults.</source>
        <translation>主题和窗口位置将恢复默认。</translation>
    </message>
    <message>
        <source>The totals that can be read stay. The others are added up from the log of calls, and marked as UNKNOWN because kxen&apos;s own calls are not in it.</source>
        <translation>能读取的总数会保留。其余的根据调用日志重新累计，并标为 UNKNOWN，因为 kxen 自己的调用不在日志中。</translation>
    </message>
    <message>
        <source>The trash cannot be read here. Put the session back with your file manager.</source>
        <translation>在这里无法读取回收站。请用文件管理器还原该会话。</translation>
    </message>
    <message>
        <source>The waiting messages are not sent.</source>
        <translation>等待中的消息不会被发送。</translation>
    </message>
    <message>
        <source>The waiting messages cannot be read</source>
        <translation>无法读取等待中的消息</translation>
    </message>
    <message>
        <source>The workflow</source>
        <translation>工作流</translation>
    </message>
    <message>
        <source>The workspace is no longer trusted.</source>
        <translation>该工作区已不再受信任。</translation>
    </message>
    <message>
        <source>The workspace {workspace} no longer exists.</source>
        <translation>工作区 {workspace} 已不存在。</translation>
    </message>
    <message>
        <source>The workspace, and a temporary folder and build caches of its own</source>
        <translation>工作区，以及它专用的临时文件夹和构建缓存</translation>
    </message>
    <message>
        <source>The worktree and the workspace have both changed the same places in:
{names}

No file was touched. Undo those changes on one side and try again. Or commit both sides, and run this in the workspace:
git merge {branch}</source>
        <translation>工作树和工作区修改了以下文件的相同位置：
{names}

没有改动任何文件。请撤销其中一方的这些修改后重试；或者两边都提交，再在工作区中运行：
git merge {branch}</translation>
    </message>
    <message>
        <source>The worktree has no changes to bring back.</source>
        <translation>工作树中没有可带回的更改。</translation>
    </message>
    <message>
        <source>The worktree {name} has been removed.</source>
        <translation>工作树 {name} 已被移除。</translation>
    </message>
    <message>
        <source>The worktree {name} has been removed. To go on, right-click a message and choose “Branch in a worktree”, or start a new session.</source>
        <translation>工作树 {name} 已被移除。要继续，请右键点击一条消息并选择“在工作树中分支”，或新建会话。</translation>
    </message>
    <message>
        <source>The {name} login that kxen saved is a subscription, which is not used here.</source>
        <translation>kxen 保存的 {name} 登录是订阅账户，这里不使用。</translation>
    </message>
    <message>
        <source>There is a server called {name} already. Remove it first.</source>
        <translation>已有名为 {name} 的服务器。请先移除它。</translation>
    </message>
    <message>
        <source>There is no agent called {name}. Add it in Settings → Agents.</source>
        <translation>没有名为 {name} 的智能体。请在“设置 → 智能体”中添加。</translation>
    </message>
    <message>
        <source>There is no agent session {id}.</source>
        <translation>没有智能体会话 {id}。</translation>
    </message>
    <message>
        <source>There is no backup {id} in {folder}.</source>
        <translation>{folder} 中没有备份 {id}。</translation>
    </message>
    <message>
        <source>There is no file {name} in the workspace.</source>
        <translation>工作区中没有文件 {name}。</translation>
    </message>
    <message>
        <source>There is no file {path}.</source>
        <translation>文件 {path} 不存在。</translation>
    </message>
    <message>
        <source>There is no rewind to undo.</source>
        <translation>没有可撤销的回退。</translation>
    </message>
    <message>
        <source>There is no role “{role}”. The roles are: {roles}.</source>
        <translation>没有名为“{role}”的角色。可用的角色有：{roles}。</translation>
    </message>
    <message>
        <source>There is no run {id} in that session.</source>
        <translation>该会话中没有运行 {id}。</translation>
    </message>
    <message>
        <source>There is no sandbox, so every command asks</source>
        <translation>没有沙箱，因此每条命令都会询问</translation>
    </message>
    <message>
        <source>There is no session {session_id}.</source>
        <translation>没有会话 {session_id}。</translation>
    </message>
    <message>
        <source>There is no task {id}.</source>
        <translation>没有任务 {id}。</translation>
    </message>
    <message>
        <source>There is no workflow to resume.</source>
        <translation>没有可恢复的工作流。</translation>
    </message>
    <message>
        <source>There is no {id}.</source>
        <translation>没有 {id}。</translation>
    </message>
    <message>
        <source>There is nothing new to compact.</source>
        <translation>没有可压缩的新内容。</translation>
    </message>
    <message>
        <source>There is nothing to remember.</source>
        <translation>没有可记住的内容。</translation>
    </message>
    <message>
        <source>These changes are in the last commit already.</source>
        <translation>这些更改已包含在最近一次提交中。</translation>
    </message>
    <message>
        <source>They are kept, and saving them costs nothing.</source>
        <translation>笔记仍然保留，保存它们不产生费用。</translation>
    </message>
    <message>
        <source>They go to the system trash. The workspace itself is not touched.</source>
        <translation>它们会移到系统回收站。工作区本身不受影响。</translation>
    </message>
    <message>
        <source>They hold copies of a workspace&apos;s files, and its sessions have all been deleted.</source>
        <translation>其中存有某个工作区文件的副本，而该工作区的会话已全部删除。</translation>
    </message>
    <message>
        <source>This copy goes to the system trash. The session in the list stays as it is.</source>
        <translation>这份副本将移到系统回收站。列表中的会话保持不变。</translation>
    </message>
    <message>
        <source>This disk does not support locking</source>
        <translation>此磁盘不支持文件锁</translation>
    </message>
    <message>
        <source>This disk does not support syncing folders</source>
        <translation>此磁盘不支持同步文件夹</translation>
    </message>
    <message>
        <source>This disk keeps no permissions. Move the data folder to one that does.</source>
        <translation>此磁盘不保存权限。请把数据文件夹移到支持权限的磁盘。</translation>
    </message>
    <message>
        <source>This key needs the id of its Anthropic workspace. Connect the model again, and enter it.</source>
        <translation>此密钥需要其 Anthropic 工作区的 ID。请重新连接模型并填写。</translation>
    </message>
    <message>
        <source>This model cannot use tools. Retry to ask it without them.</source>
        <translation>此模型不能使用工具。重试将不带工具再次提问。</translation>
    </message>
    <message>
        <source>This model has no API key. Connect it with a key, or choose another model.</source>
        <translation>此模型没有 API 密钥。请用密钥连接，或选择其他模型。</translation>
    </message>
    <message>
        <source>This model needs the protocol “OpenAI Responses”. Connect it again, and choose that.</source>
        <translation>此模型需要“OpenAI Responses 协议”。请重新连接并选择该协议。</translation>
    </message>
    <message>
        <source>This model refused the reasoning settings. Retry to ask it without them.</source>
        <translation>此模型拒绝了推理设置。重试将不带这些设置再问一次。</translation>
    </message>
    <message>
        <source>This model&apos;s provider is not set up here. Choose another model.</source>
        <translation>此模型的服务商尚未在这里设置。请选择其他模型。</translation>
    </message>
    <message>
        <source>This part of it is not valid: {cause}.</source>
        <translation>这一部分无效：{cause}。</translation>
    </message>
    <message>
        <source>This reply broke off, so it was asked for again.</source>
        <translation>此回复中断了，因此已重新请求。</translation>
    </message>
    <message>
        <source>This server is {where}{risk}. kxen would not start with it, so it is kept apart, for Kxen Desktop alone.</source>
        <translation>此服务器{where}{risk}。kxen 遇到它将无法启动，因此它会单独保存，仅供 Kxen Desktop 使用。</translation>
    </message>
    <message>
        <source>This session has a goal already. Cancel that one first.</source>
        <translation>此会话已有目标。请先取消它。</translation>
    </message>
    <message>
        <source>This session is being deleted.</source>
        <translation>此会话正在删除。</translation>
    </message>
    <message>
        <source>This session is being distilled into notes.</source>
        <translation>正在将此会话提炼为笔记。</translation>
    </message>
    <message>
        <source>This session is damaged, so it is read-only</source>
        <translation>此会话已损坏，因此为只读</translation>
    </message>
    <message>
        <source>This session is not in a worktree.</source>
        <translation>此会话不在工作树中。</translation>
    </message>
    <message>
        <source>This session&apos;s messages are missing</source>
        <translation>此会话的消息已丢失</translation>
    </message>
    <message>
        <source>This system has no sandbox that Kxen Desktop can use.</source>
        <translation>此系统没有 Kxen Desktop 可用的沙箱。</translation>
    </message>
    <message>
        <source>This workspace is not in a git repository.</source>
        <translation>该工作区不在 git 仓库中。</translation>
    </message>
    <message>
        <source>This workspace {cause}, so no checkpoint is taken and its files cannot be rewound. Add what is generated to .gitignore.</source>
        <translation>此工作区{cause}，因此不创建检查点，其文件无法回退。请把生成的文件加入 .gitignore。</translation>
    </message>
    <message>
        <source>Today&apos;s UNKNOWN calls must be acknowledged again.</source>
        <translation>今天的未知调用需要重新确认。</translation>
    </message>
    <message>
        <source>Today&apos;s {name} cannot be kept without both prices. Set them in {where}.</source>
        <translation>缺少输入或输出价格，无法执行今天的{name}。请在{where}中设置。</translation>
    </message>
    <message>
        <source>Today&apos;s {name} is used up. Raise it in {where}, or wait for tomorrow.</source>
        <translation>今天的{name}已用完。请在{where}中调高，或等到明天。</translation>
    </message>
    <message>
        <source>Today&apos;s {name} is {value:.0%} used.</source>
        <translation>今天的{name}已用 {value:.0%}。</translation>
    </message>
    <message>
        <source>Today&apos;s {name} may be used up, since calls that gave no count are taken at their worst. Raise it in {where}, or wait for tomorrow.</source>
        <translation>今天的{name}可能已用完，因为未报告用量的调用按最坏情况计算。请在{where}中提高，或等到明天。</translation>
    </message>
    <message>
        <source>Too large for a rewind to put back: {names}</source>
        <translation>过大，回退无法恢复：{names}</translation>
    </message>
    <message>
        <source>Tool</source>
        <translation>工具</translation>
    </message>
    <message>
        <source>Try Again</source>
        <translation>重试</translation>
    </message>
    <message>
        <source>Two copies of a session differ</source>
        <translation>同一会话的两份副本不一致</translation>
    </message>
    <message>
        <source>Two of them have one name, so they could not be told apart.</source>
        <translation>其中两个同名，无法区分。</translation>
    </message>
    <message>
        <source>Two programs that use the data folder at once are not kept apart, and could damage it.</source>
        <translation>同时使用数据文件夹的两个程序无法互相隔离，可能损坏数据。</translation>
    </message>
    <message>
        <source>Use It as It Is</source>
        <translation>按现状使用</translation>
    </message>
    <message>
        <source>Use This Computer</source>
        <translation>使用本机</translation>
    </message>
    <message>
        <source>Use the Backup</source>
        <translation>使用备份</translation>
    </message>
    <message>
        <source>User</source>
        <translation>用户</translation>
    </message>
    <message>
        <source>Weekdays run from 1 for Sunday to 7, or from SUN to SAT.</source>
        <translation>星期用 1（周日）到 7，或 SUN 到 SAT 表示。</translation>
    </message>
    <message>
        <source>What is left of today&apos;s budget is UNKNOWN</source>
        <translation>今天预算的余量未知</translation>
    </message>
    <message>
        <source>What is unfinished is tried again at the next start.</source>
        <translation>未完成的工作会在下次启动时重试。</translation>
    </message>
    <message>
        <source>What it held is no longer used.</source>
        <translation>其中的内容不再使用。</translation>
    </message>
    <message>
        <source>What was copied is safe. It is tried again each minute.</source>
        <translation>已复制的内容是安全的。每分钟会重试一次。</translation>
    </message>
    <message>
        <source>What was copied stays. New sessions there are not copied.</source>
        <translation>已复制的内容会保留，那里的新会话不再复制。</translation>
    </message>
    <message>
        <source>What was saved before that change is safe.</source>
        <translation>该更改之前保存的内容是安全的。</translation>
    </message>
    <message>
        <source>Whatever has not arrived in the folder by now is left out.</source>
        <translation>到目前为止尚未进入该文件夹的内容将被略过。</translation>
    </message>
    <message>
        <source>Whether a goal was reached is UNKNOWN</source>
        <translation>目标是否达成未知</translation>
    </message>
    <message>
        <source>Work on {name} is unfinished</source>
        <translation>对 {name} 的操作尚未完成</translation>
    </message>
    <message>
        <source>You are asked again about those commands.</source>
        <translation>这些命令会再次询问你。</translation>
    </message>
    <message>
        <source>You are asked again about what you said no to.</source>
        <translation>你拒绝过的事项会再次询问你。</translation>
    </message>
    <message>
        <source>You are asked again before any key is read.</source>
        <translation>读取任何密钥之前会再次询问你。</translation>
    </message>
    <message>
        <source>You can close this page and return to Kxen Desktop.</source>
        <translation>你可以关闭此页面并返回 Kxen Desktop。</translation>
    </message>
    <message>
        <source>You cancelled it.</source>
        <translation>你取消了它。</translation>
    </message>
    <message>
        <source>You must sign in to MCP servers again.</source>
        <translation>需要重新登录 MCP 服务器。</translation>
    </message>
    <message>
        <source>You paused it.</source>
        <translation>你暂停了它。</translation>
    </message>
    <message>
        <source>You resumed the bot. Its failures count afresh from here.</source>
        <translation>你已恢复该机器人。失败次数从此处重新计算。</translation>
    </message>
    <message>
        <source>Your data is as it was, and so are the earlier backups.</source>
        <translation>你的数据和之前的备份都保持原样。</translation>
    </message>
    <message>
        <source>Your prices for single models must be set again.</source>
        <translation>需要重新设置各个模型的价格。</translation>
    </message>
    <message>
        <source>a bot&apos;s record</source>
        <translation>机器人的记录</translation>
    </message>
    <message>
        <source>a delivery id is used twice</source>
        <translation>有一个投递 ID 被用了两次</translation>
    </message>
    <message>
        <source>a finished call has no result</source>
        <translation>已完成的调用没有结果</translation>
    </message>
    <message>
        <source>a goal</source>
        <translation>目标</translation>
    </message>
    <message>
        <source>a later version of Kxen Desktop made it</source>
        <translation>它由更新版本的 Kxen Desktop 创建</translation>
    </message>
    <message>
        <source>a local model, which costs nothing</source>
        <translation>本地模型，不产生费用</translation>
    </message>
    <message>
        <source>a message takes {all} attachments and {images} images, scanned pages included</source>
        <translation>一条消息最多带 {all} 个附件和 {images} 张图片（含扫描页）</translation>
    </message>
    <message>
        <source>a name may have 32 letters, digits, - and single _</source>
        <translation>名称最多 32 个字符，可含字母、数字、- 和单个 _</translation>
    </message>
    <message>
        <source>a page is not fetched for a message that kxen queued</source>
        <translation>不会为 kxen 排队的消息获取网页</translation>
    </message>
    <message>
        <source>a provider&apos;s key is never passed to a tool</source>
        <translation>服务商的密钥绝不会传给工具</translation>
    </message>
    <message>
        <source>a public table of prices</source>
        <translation>公开的价格表</translation>
    </message>
    <message>
        <source>a run of kxen-agent</source>
        <translation>kxen-agent 的一次运行</translation>
    </message>
    <message>
        <source>a session&apos;s file</source>
        <translation>会话的文件</translation>
    </message>
    <message>
        <source>a session&apos;s link to its agent</source>
        <translation>会话与其智能体的关联</translation>
    </message>
    <message>
        <source>a session&apos;s queue</source>
        <translation>会话的队列</translation>
    </message>
    <message>
        <source>a session&apos;s review of changes</source>
        <translation>会话的更改审查</translation>
    </message>
    <message>
        <source>a team&apos;s record</source>
        <translation>团队的记录</translation>
    </message>
    <message>
        <source>a workflow&apos;s record</source>
        <translation>工作流的记录</translation>
    </message>
    <message>
        <source>an agent cannot be told its working folder</source>
        <translation>无法向智能体指定它的工作文件夹</translation>
    </message>
    <message>
        <source>authServerMetadataUrl must use https.</source>
        <translation>authServerMetadataUrl 必须使用 https。</translation>
    </message>
    <message>
        <source>budget of ${limit:,.2f} for {provider}</source>
        <translation> {provider} 预算（${limit:,.2f}）</translation>
    </message>
    <message>
        <source>budget of {limit:,.0f} tokens</source>
        <translation>预算（{limit:,.0f} token）</translation>
    </message>
    <message>
        <source>config.toml cannot be edited safely. Give [{keys}] a heading there.</source>
        <translation>无法安全地编辑 config.toml。请在其中为 [{keys}] 写一个表头。</translation>
    </message>
    <message>
        <source>description</source>
        <translation>描述文件</translation>
    </message>
    <message>
        <source>git could not be run in {folder}: {cause}.</source>
        <translation>无法在 {folder} 中运行 git：{cause}。</translation>
    </message>
    <message>
        <source>git could pick up private data</source>
        <translation>git 可能会收录私有数据</translation>
    </message>
    <message>
        <source>git is not installed, so checkpoints, changes, rewinding files and worktrees are off.</source>
        <translation>未安装 git，因此检查点、更改、文件回退和工作树均不可用。</translation>
    </message>
    <message>
        <source>git {arguments} failed: {cause}</source>
        <translation>git {arguments} 失败：{cause}</translation>
    </message>
    <message>
        <source>git {arguments} took more than {seconds:g} seconds.</source>
        <translation>git {arguments} 用时超过 {seconds:g} 秒。</translation>
    </message>
    <message>
        <source>has an unknown type</source>
        <translation>类型未知</translation>
    </message>
    <message>
        <source>has more than 1 GB of new files</source>
        <translation>的新文件超过 1 GB</translation>
    </message>
    <message>
        <source>has more than {most_files:,} new files</source>
        <translation>的新文件超过 {most_files:,} 个</translation>
    </message>
    <message>
        <source>has no &quot;type&quot;</source>
        <translation>缺少 &quot;type&quot;</translation>
    </message>
    <message>
        <source>has the unknown type {tag!r}</source>
        <translation>的类型 {tag!r} 未知</translation>
    </message>
    <message>
        <source>holds a number that is out of range</source>
        <translation>含有超出范围的数字</translation>
    </message>
    <message>
        <source>is a reserved name</source>
        <translation>是保留名称</translation>
    </message>
    <message>
        <source>is left out for the default account</source>
        <translation>对默认账户应省略</translation>
    </message>
    <message>
        <source>is longer than {most} bytes</source>
        <translation>超过 {most} 字节</translation>
    </message>
    <message>
        <source>is missing</source>
        <translation>缺失</translation>
    </message>
    <message>
        <source>is nested more than {max_nesting} levels deep</source>
        <translation>嵌套超过 {max_nesting} 层</translation>
    </message>
    <message>
        <source>is no regular expression ({error})</source>
        <translation>不是正则表达式（{error}）</translation>
    </message>
    <message>
        <source>is not a valid address</source>
        <translation>不是有效的地址</translation>
    </message>
    <message>
        <source>is not allowed here</source>
        <translation>不允许出现在这里</translation>
    </message>
    <message>
        <source>is written &quot;openai&quot; here, with the line responses = true</source>
        <translation>在这里应写作 &quot;openai&quot;，并加上一行 responses = true</translation>
    </message>
    <message>
        <source>it builds on {name}, which cannot be read ({reason})</source>
        <translation>它基于 {name}，而后者无法读取（{reason}）</translation>
    </message>
    <message>
        <source>it cannot be decompressed</source>
        <translation>无法解压</translation>
    </message>
    <message>
        <source>it cannot be made small enough to send</source>
        <translation>无法缩小到可发送的大小</translation>
    </message>
    <message>
        <source>it cannot be read as opencode&apos;s database: {cause}</source>
        <translation>无法作为 opencode 的数据库读取：{cause}</translation>
    </message>
    <message>
        <source>it could not be started: {cause}</source>
        <translation>无法启动：{cause}</translation>
    </message>
    <message>
        <source>it describes another call, {operation_id}</source>
        <translation>它描述的是另一次调用 {operation_id}</translation>
    </message>
    <message>
        <source>it describes another goal, {id}</source>
        <translation>它描述的是另一个目标 {id}</translation>
    </message>
    <message>
        <source>it describes another session, {id}</source>
        <translation>它描述的是另一个会话 {id}</translation>
    </message>
    <message>
        <source>it does not hold embeddings</source>
        <translation>其中不是嵌入数据</translation>
    </message>
    <message>
        <source>it has no {manifest}, so it is not a deleted session</source>
        <translation>它没有 {manifest}，因此不是已删除的会话</translation>
    </message>
    <message>
        <source>it has no {meta}</source>
        <translation>它没有 {meta}</translation>
    </message>
    <message>
        <source>it holds more than {most} KB</source>
        <translation>内容超过 {most} KB</translation>
    </message>
    <message>
        <source>it holds too many files to look at them all</source>
        <translation>其中文件太多，无法全部查看</translation>
    </message>
    <message>
        <source>it is a file, not a folder</source>
        <translation>它是文件，不是文件夹</translation>
    </message>
    <message>
        <source>it is a link that leads nowhere</source>
        <translation>它是一个失效的链接</translation>
    </message>
    <message>
        <source>it is a link that leads out of the workspace</source>
        <translation>它是指向工作区之外的链接</translation>
    </message>
    <message>
        <source>it is a link to something private</source>
        <translation>它是指向私密内容的链接</translation>
    </message>
    <message>
        <source>it is a symbolic link</source>
        <translation>它是符号链接</translation>
    </message>
    <message>
        <source>it is binary, or partly UTF-16, as PowerShell&apos;s &gt;&gt; leaves a file</source>
        <translation>它是二进制文件，或部分为 UTF-16（PowerShell 的 &gt;&gt; 会造成这种情况）</translation>
    </message>
    <message>
        <source>it is damaged, or not a PDF</source>
        <translation>文件已损坏，或不是 PDF</translation>
    </message>
    <message>
        <source>it is damaged, too large to open, or not an image</source>
        <translation>文件已损坏、过大而无法打开，或不是图片</translation>
    </message>
    <message>
        <source>it is empty</source>
        <translation>它是空的</translation>
    </message>
    <message>
        <source>it is encrypted, and needs a password</source>
        <translation>文件已加密，需要密码</translation>
    </message>
    <message>
        <source>it is larger than 1 MB</source>
        <translation>它超过了 1 MB</translation>
    </message>
    <message>
        <source>it is larger than 256 KB</source>
        <translation>它超过了 256 KB</translation>
    </message>
    <message>
        <source>it is larger than 64 KB</source>
        <translation>它大于 64 KB</translation>
    </message>
    <message>
        <source>it is more than 8 folders deep</source>
        <translation>它的层级超过 8 层文件夹</translation>
    </message>
    <message>
        <source>it is not a message</source>
        <translation>它不是一条消息</translation>
    </message>
    <message>
        <source>it is not a transcript of {tool}</source>
        <translation>这不是 {tool} 的对话记录</translation>
    </message>
    <message>
        <source>it is not what the bot wrote</source>
        <translation>它与机器人写入的内容不符</translation>
    </message>
    <message>
        <source>it is out of order, or belongs to another stream</source>
        <translation>顺序不对，或属于另一个事件流</translation>
    </message>
    <message>
        <source>it is part of Kxen&apos;s private data</source>
        <translation>它属于 Kxen 的私有数据</translation>
    </message>
    <message>
        <source>it is saved as UTF-16, which git cannot read; save it as UTF-8</source>
        <translation>它以 UTF-16 保存，git 无法读取；请另存为 UTF-8</translation>
    </message>
    <message>
        <source>it is still starting</source>
        <translation>它仍在启动</translation>
    </message>
    <message>
        <source>it is there already</source>
        <translation>它已经存在</translation>
    </message>
    <message>
        <source>it is {size}, and the limit is {most}</source>
        <translation>它有 {size}，而上限是 {most}</translation>
    </message>
    <message>
        <source>it let a forbidden write through</source>
        <translation>它放行了一次被禁止的写入</translation>
    </message>
    <message>
        <source>it lists no provider that is known here</source>
        <translation>其中没有这里认识的服务商</translation>
    </message>
    <message>
        <source>it needs either &quot;command&quot; or &quot;url&quot;</source>
        <translation>需要 &quot;command&quot; 或 &quot;url&quot; 之一</translation>
    </message>
    <message>
        <source>it no longer exists</source>
        <translation>它已不存在</translation>
    </message>
    <message>
        <source>it ran nothing</source>
        <translation>它没有运行任何内容</translation>
    </message>
    <message>
        <source>it repeats a key or an id</source>
        <translation>有重复的键或 ID</translation>
    </message>
    <message>
        <source>it sent an event that is not JSON</source>
        <translation>它发送了不是 JSON 的事件</translation>
    </message>
    <message>
        <source>it sent no embeddings</source>
        <translation>它没有返回嵌入</translation>
    </message>
    <message>
        <source>it sent no list of models</source>
        <translation>它没有返回模型列表</translation>
    </message>
    <message>
        <source>it sent no reply stream</source>
        <translation>它没有返回回复流</translation>
    </message>
    <message>
        <source>it takes the arguments {names}</source>
        <translation>它需要参数 {names}</translation>
    </message>
    <message>
        <source>it was stopped before it answered</source>
        <translation>它在给出结果之前被停止</translation>
    </message>
    <message>
        <source>its address may not hold a user name</source>
        <translation>其地址不能包含用户名</translation>
    </message>
    <message>
        <source>its address must start with https:// or http://</source>
        <translation>其地址必须以 https:// 或 http:// 开头</translation>
    </message>
    <message>
        <source>its checksum does not match</source>
        <translation>校验和不符</translation>
    </message>
    <message>
        <source>its command holds a NUL character</source>
        <translation>其命令包含 NUL 字符</translation>
    </message>
    <message>
        <source>its content differs from what was written</source>
        <translation>其内容与写入时不同</translation>
    </message>
    <message>
        <source>its end is missing or garbled</source>
        <translation>其末尾缺失或错乱</translation>
    </message>
    <message>
        <source>its file should be called {name}</source>
        <translation>其文件名应为 {name}</translation>
    </message>
    <message>
        <source>its first line is damaged</source>
        <translation>其第一行已损坏</translation>
    </message>
    <message>
        <source>its goal {goal} now belongs to another session</source>
        <translation>其目标 {goal} 现在属于另一个会话</translation>
    </message>
    <message>
        <source>its last line was only partly saved</source>
        <translation>最后一行只保存了一部分</translation>
    </message>
    <message>
        <source>its list of files is garbled</source>
        <translation>其文件列表已错乱</translation>
    </message>
    <message>
        <source>its log is empty, although it had messages.</source>
        <translation>其日志是空的，但它曾有消息。</translation>
    </message>
    <message>
        <source>its manifest is of {session_id}, but its meta of {id}</source>
        <translation>其清单属于 {session_id}，而描述文件属于 {id}</translation>
    </message>
    <message>
        <source>its name is not valid UTF-8</source>
        <translation>其名称不是有效的 UTF-8</translation>
    </message>
    <message>
        <source>its settings say &quot;disabled&quot;</source>
        <translation>其设置中写有 &quot;disabled&quot;</translation>
    </message>
    <message>
        <source>its {name} are not those of this session</source>
        <translation>其中的 {name} 不属于此会话</translation>
    </message>
    <message>
        <source>its {name} cannot be read.</source>
        <translation>它的{name}无法读取。</translation>
    </message>
    <message>
        <source>its {name} cannot be read: {reason}.</source>
        <translation>其{name}无法读取：{reason}。</translation>
    </message>
    <message>
        <source>json needs requiredFields</source>
        <translation>json 格式需要 requiredFields</translation>
    </message>
    <message>
        <source>kxen will not start with this config.toml: {cause}</source>
        <translation>kxen 无法使用此 config.toml 启动：{cause}</translation>
    </message>
    <message>
        <source>kxen-agent can no longer resume that session. Its messages stay.</source>
        <translation>kxen-agent 无法再继续该会话。其消息会保留。</translation>
    </message>
    <message>
        <source>kxen-agent was cut off in a call of {tool}, in the session {id}.</source>
        <translation>kxen-agent 在会话 {id} 中调用 {tool} 时被中断。</translation>
    </message>
    <message>
        <source>line {line}</source>
        <translation>第 {line} 行</translation>
    </message>
    <message>
        <source>line {line} is damaged: {reason}</source>
        <translation>第 {line} 行已损坏：{reason}</translation>
    </message>
    <message>
        <source>line {line} is not UTF-8 text; save the file as UTF-8</source>
        <translation>第 {line} 行不是 UTF-8 文本；请将文件另存为 UTF-8</translation>
    </message>
    <message>
        <source>line {start}, {mistake}</source>
        <translation>第 {start} 行，{mistake}</translation>
    </message>
    <message>
        <source>lines {first} to {last}</source>
        <translation>第 {first} 至 {last} 行</translation>
    </message>
    <message>
        <source>log of messages</source>
        <translation>消息日志</translation>
    </message>
    <message>
        <source>may not be an address on the local network</source>
        <translation>不能是局域网地址</translation>
    </message>
    <message>
        <source>may not be empty or hold spaces</source>
        <translation>不能为空或含有空格</translation>
    </message>
    <message>
        <source>may not be null</source>
        <translation>不能为 null</translation>
    </message>
    <message>
        <source>may not hold a colon</source>
        <translation>不能含有冒号</translation>
    </message>
    <message>
        <source>may not hold a user name, a query or a fragment</source>
        <translation>不能含有用户名、查询参数或片段</translation>
    </message>
    <message>
        <source>message {line} cannot be read.</source>
        <translation>第 {line} 条消息无法读取。</translation>
    </message>
    <message>
        <source>must start with https:// or http://, followed by a host</source>
        <translation>必须以 https:// 或 http:// 开头，后接主机名</translation>
    </message>
    <message>
        <source>must use https unless the server is on this computer</source>
        <translation>必须使用 https，除非服务器就在这台电脑上</translation>
    </message>
    <message>
        <source>names no capability</source>
        <translation>没有列出任何能力</translation>
    </message>
    <message>
        <source>names something twice</source>
        <translation>有重复项</translation>
    </message>
    <message>
        <source>none.</source>
        <translation>无。</translation>
    </message>
    <message>
        <source>not on this computer</source>
        <translation>不在这台电脑上</translation>
    </message>
    <message>
        <source>not valid JSON ({error})</source>
        <translation>不是有效的 JSON（{error}）</translation>
    </message>
    <message>
        <source>nothing gives {variable} a value</source>
        <translation>{variable} 没有值</translation>
    </message>
    <message>
        <source>on your local network</source>
        <translation>位于你的局域网中</translation>
    </message>
    <message>
        <source>one of its lines is damaged</source>
        <translation>其中一行已损坏</translation>
    </message>
    <message>
        <source>only keep-alive messages arrived</source>
        <translation>只收到了保活消息</translation>
    </message>
    <message>
        <source>reading it took more than {seconds:g} seconds</source>
        <translation>读取时间超过 {seconds:g} 秒</translation>
    </message>
    <message>
        <source>remote servers are switched off</source>
        <translation>远程服务器已关闭</translation>
    </message>
    <message>
        <source>roles.{role}.fallback: names no role</source>
        <translation>roles.{role}.fallback：所指的角色不存在</translation>
    </message>
    <message>
        <source>should be an object</source>
        <translation>应为对象</translation>
    </message>
    <message>
        <source>some of the app&apos;s data</source>
        <translation>应用的部分数据</translation>
    </message>
    <message>
        <source>such a file usually holds secrets</source>
        <translation>这类文件通常含有机密</translation>
    </message>
    <message>
        <source>summary</source>
        <translation>摘要</translation>
    </message>
    <message>
        <source>takes more than {listing_seconds} seconds to list</source>
        <translation>列出文件需要超过 {listing_seconds} 秒</translation>
    </message>
    <message>
        <source>task {id} has no title, no assignee or a wrong dependency</source>
        <translation>任务 {id} 缺少标题或负责人，或依赖有误</translation>
    </message>
    <message>
        <source>tasks depend on each other in a circle</source>
        <translation>任务之间循环依赖</translation>
    </message>
    <message>
        <source>the .agents/kxen/config.toml of {workspace}</source>
        <translation> {workspace} 的 .agents/kxen/config.toml </translation>
    </message>
    <message>
        <source>the PDF reader failed on it</source>
        <translation>PDF 读取程序处理它时出错</translation>
    </message>
    <message>
        <source>the agent cannot reach servers of its kind</source>
        <translation>智能体无法连接此类服务器</translation>
    </message>
    <message>
        <source>the agent&apos;s own report</source>
        <translation>智能体自己的报告</translation>
    </message>
    <message>
        <source>the cache of embeddings</source>
        <translation>嵌入缓存</translation>
    </message>
    <message>
        <source>the catalogue of models</source>
        <translation>模型目录</translation>
    </message>
    <message>
        <source>the catalogue of prices</source>
        <translation>价格目录</translation>
    </message>
    <message>
        <source>the choice of mode and instructions</source>
        <translation>模式和指令设置</translation>
    </message>
    <message>
        <source>the choice of proxy and certificates</source>
        <translation>代理和证书设置</translation>
    </message>
    <message>
        <source>the content {problem}</source>
        <translation>内容{problem}</translation>
    </message>
    <message>
        <source>the file is empty</source>
        <translation>文件是空的</translation>
    </message>
    <message>
        <source>the file is missing, although the session had messages</source>
        <translation>文件缺失，但该会话曾有消息</translation>
    </message>
    <message>
        <source>the file is missing, although the session has messages</source>
        <translation>文件缺失，但该会话有消息</translation>
    </message>
    <message>
        <source>the files before it already hold 2 MB</source>
        <translation>它之前的文件已达 2 MB</translation>
    </message>
    <message>
        <source>the genai-prices table in this app</source>
        <translation>应用内置的 genai-prices 价格表</translation>
    </message>
    <message>
        <source>the header {header!r} holds a character that it may not</source>
        <translation>请求头 {header!r} 含有不允许的字符</translation>
    </message>
    <message>
        <source>the last message was only partly saved</source>
        <translation>最后一条消息只保存了一部分</translation>
    </message>
    <message>
        <source>the list of API keys</source>
        <translation>API 密钥列表</translation>
    </message>
    <message>
        <source>the list of MCP servers</source>
        <translation>MCP 服务器列表</translation>
    </message>
    <message>
        <source>the list of MCP servers&apos; secrets</source>
        <translation>MCP 服务器的密钥列表</translation>
    </message>
    <message>
        <source>the list of MCP sign-ins</source>
        <translation>MCP 登录列表</translation>
    </message>
    <message>
        <source>the list of agents</source>
        <translation>智能体列表</translation>
    </message>
    <message>
        <source>the list of agents&apos; secrets</source>
        <translation>智能体的密钥列表</translation>
    </message>
    <message>
        <source>the list of archived sessions</source>
        <translation>已归档会话列表</translation>
    </message>
    <message>
        <source>the list of bots&apos; routines and folders</source>
        <translation>机器人的例行任务和文件夹列表</translation>
    </message>
    <message>
        <source>the list of distilled sessions</source>
        <translation>已提炼会话列表</translation>
    </message>
    <message>
        <source>the list of followed programs</source>
        <translation>跟随的程序列表</translation>
    </message>
    <message>
        <source>the list of notifications</source>
        <translation>通知列表</translation>
    </message>
    <message>
        <source>the list of offers that you declined</source>
        <translation>已拒绝的建议列表</translation>
    </message>
    <message>
        <source>the list of past prices</source>
        <translation>历史价格列表</translation>
    </message>
    <message>
        <source>the list of places where keys may be read</source>
        <translation>允许读取密钥的位置列表</translation>
    </message>
    <message>
        <source>the list of recent workspaces</source>
        <translation>最近的工作区列表</translation>
    </message>
    <message>
        <source>the list of schedules</source>
        <translation>定时任务列表</translation>
    </message>
    <message>
        <source>the list of schedules that you confirmed</source>
        <translation>已确认的定时任务列表</translation>
    </message>
    <message>
        <source>the list of servers on your network</source>
        <translation>局域网服务器列表</translation>
    </message>
    <message>
        <source>the list of trusted workspaces</source>
        <translation>受信任的工作区列表</translation>
    </message>
    <message>
        <source>the list of what you have allowed</source>
        <translation>已允许的操作列表</translation>
    </message>
    <message>
        <source>the list of your own prices</source>
        <translation>自定义价格列表</translation>
    </message>
    <message>
        <source>the list of your preferences</source>
        <translation>偏好设置</translation>
    </message>
    <message>
        <source>the list of your providers&apos; models</source>
        <translation>服务商的模型列表</translation>
    </message>
    <message>
        <source>the message belongs to session {session_id}</source>
        <translation>该消息属于会话 {session_id}</translation>
    </message>
    <message>
        <source>the message id {id} is used twice</source>
        <translation>消息 ID {id} 出现了两次</translation>
    </message>
    <message>
        <source>the message is larger than the limit of 128 MB</source>
        <translation>消息超过了 128 MB 的上限</translation>
    </message>
    <message>
        <source>the models.dev catalogue</source>
        <translation>models.dev 目录</translation>
    </message>
    <message>
        <source>the record of a change to a provider</source>
        <translation>服务商更改记录</translation>
    </message>
    <message>
        <source>the record of a model call</source>
        <translation>模型调用记录</translation>
    </message>
    <message>
        <source>the record of distilling a session</source>
        <translation>会话提炼记录</translation>
    </message>
    <message>
        <source>the record of imported history</source>
        <translation>导入历史的记录</translation>
    </message>
    <message>
        <source>the record of moving a piece of knowledge</source>
        <translation>知识移动记录</translation>
    </message>
    <message>
        <source>the record of today&apos;s budgets</source>
        <translation>今日预算记录</translation>
    </message>
    <message>
        <source>the rest was imported, but its start is in a file that is not here</source>
        <translation>其余部分已导入，但开头位于一个不在此处的文件中</translation>
    </message>
    <message>
        <source>the rest was imported, but these lines are cut off or damaged: {numbers}</source>
        <translation>其余部分已导入，但这些行被截断或已损坏：{numbers}</translation>
    </message>
    <message>
        <source>the server could not be reached</source>
        <translation>无法连接到服务器</translation>
    </message>
    <message>
        <source>the stream stopped in the middle</source>
        <translation>数据流中途停止</translation>
    </message>
    <message>
        <source>the type {kind!r} is not supported; use stdio or http</source>
        <translation>不支持类型 {kind!r}；请使用 stdio 或 http</translation>
    </message>
    <message>
        <source>the usage chart</source>
        <translation>用量图表</translation>
    </message>
    <message>
        <source>the usage ledger</source>
        <translation>用量账本</translation>
    </message>
    <message>
        <source>the usage of deleted sessions</source>
        <translation>已删除会话的用量</translation>
    </message>
    <message>
        <source>their file cannot be read.</source>
        <translation>它们的文件无法读取。</translation>
    </message>
    <message>
        <source>their file is not what was written.</source>
        <translation>它们的文件与写入的内容不一致。</translation>
    </message>
    <message>
        <source>this drive has no Recycle Bin</source>
        <translation>此驱动器没有回收站</translation>
    </message>
    <message>
        <source>this version does not know where {relative} belongs</source>
        <translation>此版本不知道 {relative} 应放在哪里</translation>
    </message>
    <message>
        <source>two members have one name</source>
        <translation>两名成员同名</translation>
    </message>
    <message>
        <source>two tasks have one id</source>
        <translation>两个任务的 ID 相同</translation>
    </message>
    <message>
        <source>you have denied some of its tools, and an agent would get them all</source>
        <translation>你禁用了它的部分工具，而智能体会获得全部工具</translation>
    </message>
    <message>
        <source>your price for this model</source>
        <translation>你为此模型设定的价格</translation>
    </message>
    <message>
        <source>your price for this provider</source>
        <translation>你为此服务商设定的价格</translation>
    </message>
    <message>
        <source>{calls} calls compacted only a part. Send /compact again for more.</source>
        <translation>{calls} 次调用只压缩了一部分。再次发送 /compact 可继续压缩。</translation>
    </message>
    <message>
        <source>{count:,.0f} minutes</source>
        <translation>{count:,.0f} 分钟</translation>
    </message>
    <message>
        <source>{count:,} characters</source>
        <translation>{count:,} 个字符</translation>
    </message>
    <message>
        <source>{count:,} characters in a call&apos;s name or id</source>
        <translation>调用的名称或 ID {count:,} 个字符</translation>
    </message>
    <message>
        <source>{count:,} characters of it can still be read, and can be kept.</source>
        <translation>其中仍有 {count:,} 个字符可以读取，可以保留下来。</translation>
    </message>
    <message>
        <source>{count:,} lines</source>
        <translation>{count:,} 行</translation>
    </message>
    <message>
        <source>{count:,} models</source>
        <translation>{count:,} 个模型</translation>
    </message>
    <message>
        <source>{count:,} pieces</source>
        <translation>{count:,} 个片段</translation>
    </message>
    <message>
        <source>{count} MB</source>
        <translation>{count} MB</translation>
    </message>
    <message>
        <source>{count} tool calls</source>
        <translation>{count} 次工具调用</translation>
    </message>
    <message>
        <source>{deliveries}, all whole.</source>
        <translation>{deliveries} 条，全部完好。</translation>
    </message>
    <message>
        <source>{field} does not fit the rest</source>
        <translation>{field} 与其余内容不符</translation>
    </message>
    <message>
        <source>{field} has no effect here; remove it</source>
        <translation>{field} 在此不起作用，请将其删除</translation>
    </message>
    <message>
        <source>{file} also has changes of your own on the same lines, so nothing was committed. Leave it out, or commit it with git.</source>
        <translation>{file} 的相同行上还有你自己的更改，因此没有提交任何内容。请取消勾选它，或用 git 提交。</translation>
    </message>
    <message>
        <source>{folder} is a file, not a folder</source>
        <translation>{folder} 是文件，不是文件夹</translation>
    </message>
    <message>
        <source>{folder} is a file. Choose a folder.</source>
        <translation>{folder} 是文件，请选择文件夹。</translation>
    </message>
    <message>
        <source>{folder} is a whole disk. Choose a new folder on it.</source>
        <translation>{folder} 是整个磁盘。请在其中选择一个新文件夹。</translation>
    </message>
    <message>
        <source>{folder} is inside your data folder. Choose one outside it.</source>
        <translation>{folder} 位于你的数据文件夹之内。请选择它之外的文件夹。</translation>
    </message>
    <message>
        <source>{folder} is not an empty folder, and a restore never overwrites. Choose an empty or a new one.</source>
        <translation>{folder} 不是空文件夹，而恢复从不覆盖。请选择空文件夹或新文件夹。</translation>
    </message>
    <message>
        <source>{key} (did you mean {guess}?)</source>
        <translation>{key}（是否想写 {guess}？）</translation>
    </message>
    <message>
        <source>{key} may be at most {most:,}.</source>
        <translation>{key} 最大为 {most:,}。</translation>
    </message>
    <message>
        <source>{key} may not hold control characters.</source>
        <translation>{key} 不能包含控制字符。</translation>
    </message>
    <message>
        <source>{name} acts on a workspace&apos;s own settings, so it runs only in one that you trust. Choose Session → Workspace Trust, or run: kxenctl trust add</source>
        <translation>{name} 会执行工作区自带的设置，因此只在你信任的工作区中运行。请选择“会话 → 工作区信任”，或运行：kxenctl trust add</translation>
    </message>
    <message>
        <source>{name} belongs to its project, and cannot be moved.</source>
        <translation>{name} 属于其项目，无法移动。</translation>
    </message>
    <message>
        <source>{name} can be read now, so it stays.</source>
        <translation>{name} 现在可以读取了，因此保留。</translation>
    </message>
    <message>
        <source>{name} cannot be a file&apos;s name here</source>
        <translation>{name} 在此处不能用作文件名</translation>
    </message>
    <message>
        <source>{name} cannot be attached: {reason}.</source>
        <translation>无法附加 {name}：{reason}。</translation>
    </message>
    <message>
        <source>{name} cannot be read</source>
        <translation>无法读取 {name}</translation>
    </message>
    <message>
        <source>{name} cannot be read: {reason}. It is left as it is, at {path}.</source>
        <translation>无法读取 {name}：{reason}。它已按原样保留在 {path}。</translation>
    </message>
    <message>
        <source>{name} cannot work toward a goal. Choose a model first.</source>
        <translation>{name} 无法执行目标。请先选择一个模型。</translation>
    </message>
    <message>
        <source>{name} changed while it was being read. Try again.</source>
        <translation>{name} 在读取过程中发生了变化，请重试。</translation>
    </message>
    <message>
        <source>{name} could not be started: {cause}</source>
        <translation>无法启动 {name}：{cause}</translation>
    </message>
    <message>
        <source>{name} differs from what was written</source>
        <translation>{name} 与写入时不同</translation>
    </message>
    <message>
        <source>{name} differs from what was written, so it is left alone.</source>
        <translation>{name} 与写入的内容不同，因此保持不动。</translation>
    </message>
    <message>
        <source>{name} does not speak version 1 of the Agent Client Protocol.</source>
        <translation>{name} 不支持第 1 版 Agent Client Protocol。</translation>
    </message>
    <message>
        <source>{name} does not take images.</source>
        <translation>{name} 不接受图片。</translation>
    </message>
    <message>
        <source>{name} has ended unexpectedly. The next message starts it again.</source>
        <translation>{name} 意外退出。下一条消息会重新启动它。</translation>
    </message>
    <message>
        <source>{name} has left the team.</source>
        <translation>{name} 已离开团队。</translation>
    </message>
    <message>
        <source>{name} has no command {command}.</source>
        <translation>{name} 没有 {command} 命令。</translation>
    </message>
    <message>
        <source>{name} has no model to chat with. Download one there first.</source>
        <translation>{name} 没有可用于对话的模型。请先在其中下载一个。</translation>
    </message>
    <message>
        <source>{name} has no plan waiting.</source>
        <translation>{name} 没有待审的计划。</translation>
    </message>
    <message>
        <source>{name} has no {option} “{value}”, so nothing was sent. Retry goes on without that choice.</source>
        <translation>{name} 的 {option} 没有“{value}”这一项，因此未发送任何内容。重试将忽略该选择。</translation>
    </message>
    <message>
        <source>{name} has not been stopped.</source>
        <translation>{name} 并未停止。</translation>
    </message>
    <message>
        <source>{name} has stopped. {cause}</source>
        <translation>{name} 已停止。{cause}</translation>
    </message>
    <message>
        <source>{name} is in the system trash.</source>
        <translation>{name} 已在系统回收站中。</translation>
    </message>
    <message>
        <source>{name} is incomplete. It may still be being copied.</source>
        <translation>{name} 不完整，可能仍在复制中。</translation>
    </message>
    <message>
        <source>{name} is larger than 8 MB, so it is not shown here.</source>
        <translation>{name} 超过 8 MB，因此不在这里显示。</translation>
    </message>
    <message>
        <source>{name} is not sent to the model: {cause}</source>
        <translation>{name} 未发送给模型：{cause}</translation>
    </message>
    <message>
        <source>{name} is not text.</source>
        <translation>{name} 不是文本。</translation>
    </message>
    <message>
        <source>{name} is not working on task {id}.</source>
        <translation>{name} 并未在做任务 {id}。</translation>
    </message>
    <message>
        <source>{name} is only read here.</source>
        <translation>{name} 在此处只读。</translation>
    </message>
    <message>
        <source>{name} is outside the workspace.</source>
        <translation>{name} 在工作区之外。</translation>
    </message>
    <message>
        <source>{name} is rebuilt.</source>
        <translation>{name} 已重建。</translation>
    </message>
    <message>
        <source>{name} is saved, and takes changes again.</source>
        <translation>{name} 已保存，可以再次更改。</translation>
    </message>
    <message>
        <source>{name} is set aside.</source>
        <translation>{name} 已搁置。</translation>
    </message>
    <message>
        <source>{name} is still at work. Try again in a moment.</source>
        <translation>{name} 仍在工作。请稍后再试。</translation>
    </message>
    <message>
        <source>{name} needs Node.js {version} or later, with npm. Install that first.</source>
        <translation>{name} 需要 Node.js {version} 或更高版本及 npm。请先安装。</translation>
    </message>
    <message>
        <source>{name} needs a value for {variable}. Enter it again in Settings → Agents.</source>
        <translation>{name} 需要 {variable} 的值。请在“设置 → 智能体”中重新输入。</translation>
    </message>
    <message>
        <source>{name} no longer has its own copy of this session. It starts a new one from the saved conversation.</source>
        <translation>{name} 已没有此会话的副本，将根据已保存的对话开始新会话。</translation>
    </message>
    <message>
        <source>{name} opened no session.</source>
        <translation>{name} 未打开会话。</translation>
    </message>
    <message>
        <source>{name} refused to go on.</source>
        <translation>{name} 拒绝继续。</translation>
    </message>
    <message>
        <source>{name} says: {said}</source>
        <translation>{name} 提示：{said}</translation>
    </message>
    <message>
        <source>{name} starts here, and is given the saved conversation.</source>
        <translation>{name} 从这里开始，并会收到已保存的对话。</translation>
    </message>
    <message>
        <source>{name} stopped at its limit of steps.</source>
        <translation>{name} 达到步数上限后停止。</translation>
    </message>
    <message>
        <source>{name} was changed by something else, so it is left as it is.</source>
        <translation>{name} 已被其他程序修改，因此保持原样。</translation>
    </message>
    <message>
        <source>{name} was deleted outside the app</source>
        <translation>{name} 已在应用之外被删除</translation>
    </message>
    <message>
        <source>{name} was set aside</source>
        <translation>{name} 已被搁置</translation>
    </message>
    <message>
        <source>{name}: appears twice</source>
        <translation>{name}：出现了两次</translation>
    </message>
    <message>
        <source>{one} and {other} differ.</source>
        <translation>{one} 与 {other} 不一致。</translation>
    </message>
    <message>
        <source>{parent} leads through a link, so no worktree is made there.</source>
        <translation>{parent} 经过了链接，因此不在那里创建工作树。</translation>
    </message>
    <message>
        <source>{path} cannot be read: {cause}.</source>
        <translation>无法读取 {path}：{cause}。</translation>
    </message>
    <message>
        <source>{path} changed while a background command ran. Check it.</source>
        <translation>{path} 在后台命令运行期间发生了变化。请检查。</translation>
    </message>
    <message>
        <source>{path} changed while a command ran, which was undone. If the change was yours, it is beside the file, ending in .not-allowed.</source>
        <translation>{path} 在命令运行期间发生了变化，已被撤销。如果这是你的修改，它保存在该文件旁边，文件名以 .not-allowed 结尾。</translation>
    </message>
    <message>
        <source>{path} does not exist.</source>
        <translation>{path} 不存在。</translation>
    </message>
    <message>
        <source>{path} has no effect until you trust its workspace.</source>
        <translation>在你信任其工作区之前，{path} 不起作用。</translation>
    </message>
    <message>
        <source>{path} has the rule now.</source>
        <translation>{path} 中现已有该规则。</translation>
    </message>
    <message>
        <source>{path} holds no certificate in PEM form.</source>
        <translation>{path} 中没有 PEM 格式的证书。</translation>
    </message>
    <message>
        <source>{path} is a link, or lies behind one.</source>
        <translation>{path} 是链接，或位于链接之后。</translation>
    </message>
    <message>
        <source>{path} is a symbolic link</source>
        <translation>{path} 是符号链接</translation>
    </message>
    <message>
        <source>{path} is part of Kxen&apos;s private data.</source>
        <translation>{path} 属于 Kxen 的私有数据。</translation>
    </message>
    <message>
        <source>{path} is still being copied.</source>
        <translation>{path} 仍在复制中。</translation>
    </message>
    <message>
        <source>{path} is there already.</source>
        <translation>{path} 已存在。</translation>
    </message>
    <message>
        <source>{place} (a removed line)</source>
        <translation>{place}（已删除的行）</translation>
    </message>
    <message>
        <source>{place} cannot be read: {cause}.</source>
        <translation>无法读取 {place}：{cause}。</translation>
    </message>
    <message>
        <source>{place} holds a subscription login. It is meant for that tool alone and cannot be used here. Make an API key with the provider instead.</source>
        <translation>{place} 中是订阅登录，仅供该工具使用，不能在这里使用。请改为在服务商处创建 API 密钥。</translation>
    </message>
    <message>
        <source>{place} holds no API key.</source>
        <translation>{place} 中没有 API 密钥。</translation>
    </message>
    <message>
        <source>{report}
No repair can be proved safe, so nothing was changed. Salvage copies what can be read into a new session.</source>
        <translation>{report}
无法证明任何修复是安全的，因此未做更改。抢救会把可读取的内容复制到新会话。</translation>
    </message>
    <message>
        <source>{safe} Your backups have a copy of this session.</source>
        <translation>{safe}你的备份中有此会话的副本。</translation>
    </message>
    <message>
        <source>{session_id!r} is not a session id.</source>
        <translation>{session_id!r} 不是会话 ID。</translation>
    </message>
    <message>
        <source>{source} holds the session {session_id}, not {expected}.</source>
        <translation>{source} 中是会话 {session_id}，而不是 {expected}。</translation>
    </message>
    <message>
        <source>{source} is empty. Give it a folder, or leave it out.</source>
        <translation>{source} 为空。请指定一个文件夹，或者不设置它。</translation>
    </message>
    <message>
        <source>{state} The last change to them was not confirmed.</source>
        <translation>{state}对它们的最近一次更改未得到确认。</translation>
    </message>
    <message>
        <source>{state}, and the last lacks only its line end.</source>
        <translation>{state}，最后一条只缺少换行符。</translation>
    </message>
    <message>
        <source>{state}, and the next breaks off.</source>
        <translation>{state}，下一条中途断开。</translation>
    </message>
    <message>
        <source>{state}, and the next breaks off. Whether more followed it is UNKNOWN.</source>
        <translation>{state}，下一条中途断开。其后是否还有消息未知。</translation>
    </message>
    <message>
        <source>{state}, but the end is not what was written.</source>
        <translation>{state}，但末尾与写入的内容不一致。</translation>
    </message>
    <message>
        <source>{state}. The disk said: {cause}.</source>
        <translation>{state}。磁盘报告：{cause}。</translation>
    </message>
    <message>
        <source>{whole:,} messages are whole</source>
        <translation>{whole:,} 条消息完好</translation>
    </message>
    <message>
        <source>“{bot}” is not published, or not active.</source>
        <translation>“{bot}”尚未发布或未启用。</translation>
    </message>
    <message>
        <source>“{bot}” is paused, because its last runs failed.</source>
        <translation>“{bot}”最近几次运行都失败了，已被暂停。</translation>
    </message>
    <message>
        <source>“{bot}” may not join groups.</source>
        <translation>“{bot}”不能加入群组。</translation>
    </message>
    <message>
        <source>“{bot}” may not talk to the other bot directly.</source>
        <translation>“{bot}”不能直接与另一个机器人对话。</translation>
    </message>
    <message>
        <source>“{event}” cannot follow “{status}”</source>
        <translation>“{status}”之后不能出现“{event}”</translation>
    </message>
    <message>
        <source>“{event}” contradicts what came before it</source>
        <translation>“{event}”与之前的记录矛盾</translation>
    </message>
    <message>
        <source>“{name}” could mean {bots}. Write more of the name.</source>
        <translation>“{name}”可能指 {bots}。请把名称写得更完整。</translation>
    </message>
    <message>
        <source>“{name}” has credentials for another address, and they are not sent to this one. {advice}.</source>
        <translation>“{name}”的凭据属于另一个地址，不会发送到此地址。{advice}。</translation>
    </message>
    <message>
        <source>“{name}” is a login of kxen&apos;s, which is kept. Choose another name.</source>
        <translation>“{name}”是 kxen 的登录，会被保留。请换一个名称。</translation>
    </message>
    <message>
        <source>“{name}” is not a time zone, such as Europe/Paris.</source>
        <translation>“{name}”不是时区。示例：Asia/Shanghai。</translation>
    </message>
    <message>
        <source>“{name}” is not the name of a variable.</source>
        <translation>“{name}”不是有效的变量名。</translation>
    </message>
    <message>
        <source>“{path}” is a pattern, and patterns do not work here. Name a file or a folder, such as report.md or notes.</source>
        <translation>“{path}”含有通配符，这里不支持通配符。请填写文件或文件夹，例如 report.md 或 notes。</translation>
    </message>
    <message>
        <source>“{path}” is not a path inside the folder.</source>
        <translation>“{path}”不是文件夹内的路径。</translation>
    </message>
    <message>
        <source>“{start}…” is longer than {most} characters.</source>
        <translation>“{start}…”超过了 {most} 个字符。</translation>
    </message>
    <message>
        <source>… {count} lines left out …</source>
        <translation>… 省略 {count} 行 …</translation>
    </message>
</context>
<context>
    <name>CostsPanel</name>
    <message>
        <source>Connect a model, and its prices can be set here.</source>
        <translation>连接模型后，即可在这里设置它的价格。</translation>
    </message>
    <message>
        <source>Cost by model</source>
        <translation>各模型的费用</translation>
    </message>
    <message>
        <source>Imported history is not counted.</source>
        <translation>不含导入的历史记录。</translation>
    </message>
    <message>
        <source>Model UNKNOWN</source>
        <translation>模型未知</translation>
    </message>
    <message>
        <source>Per million tokens: {rates}</source>
        <translation>每百万 token：{rates}</translation>
    </message>
    <message>
        <source>Prices of {model}</source>
        <translation>{model} 的价格</translation>
    </message>
    <message>
        <source>Prices…</source>
        <translation>价格…</translation>
    </message>
    <message>
        <source>Show All {count} Models</source>
        <translation>显示全部 {count} 个模型</translation>
    </message>
    <message>
        <source>Some of the cost is UNKNOWN.</source>
        <translation>部分费用未知。</translation>
    </message>
    <message>
        <source>There is no model yet</source>
        <translation>还没有模型</translation>
    </message>
    <message>
        <source>Total, all time</source>
        <translation>累计总额</translation>
    </message>
    <message>
        <source>no price was known</source>
        <translation>当时没有已知价格</translation>
    </message>
    <message>
        <source>{name} (imported)</source>
        <translation>{name}（已导入）</translation>
    </message>
    <message>
        <source>{price} cache read</source>
        <translation>缓存读取 {price}</translation>
    </message>
    <message>
        <source>{price} cache write</source>
        <translation>缓存写入 {price}</translation>
    </message>
    <message>
        <source>{price} in</source>
        <translation>输入 {price}</translation>
    </message>
    <message>
        <source>{price} out</source>
        <translation>输出 {price}</translation>
    </message>
</context>
<context>
    <name>Detail</name>
    <message>
        <source>All bots</source>
        <translation>所有机器人</translation>
    </message>
    <message>
        <source>More</source>
        <translation>更多</translation>
    </message>
</context>
<context>
    <name>DiagramDialog</name>
    <message>
        <source>Diagram</source>
        <translation>图表</translation>
    </message>
</context>
<context>
    <name>DiagramWidget</name>
    <message>
        <source>Diagram</source>
        <translation>图表</translation>
    </message>
    <message>
        <source>Open the diagram</source>
        <translation>打开图表</translation>
    </message>
    <message>
        <source>Source</source>
        <translation>源码</translation>
    </message>
    <message>
        <source>could not be drawn</source>
        <translation>无法绘制</translation>
    </message>
    <message>
        <source>drawing…</source>
        <translation>正在绘制…</translation>
    </message>
</context>
<context>
    <name>DiffBrowser</name>
    <message>
        <source>All files</source>
        <translation>所有文件</translation>
    </message>
    <message>
        <source>And {count} more files.</source>
        <translation>还有 {count} 个文件。</translation>
    </message>
    <message>
        <source>Diff</source>
        <translation>差异</translation>
    </message>
    <message>
        <source>One column</source>
        <translation>单栏</translation>
    </message>
    <message>
        <source>Side by side</source>
        <translation>并排</translation>
    </message>
    <message>
        <source>The diff cannot be shown</source>
        <translation>无法显示差异</translation>
    </message>
    <message>
        <source>Try Again</source>
        <translation>重试</translation>
    </message>
</context>
<context>
    <name>DiffView</name>
    <message>
        <source>Copy</source>
        <translation>复制</translation>
    </message>
</context>
<context>
    <name>EditDialog</name>
    <message>
        <source>Message</source>
        <translation>消息</translation>
    </message>
    <message>
        <source>Text</source>
        <translation>正文</translation>
    </message>
</context>
<context>
    <name>EntryEditor</name>
    <message>
        <source>Copy your text before you close.</source>
        <translation>关闭前请先复制你的文本。</translation>
    </message>
    <message>
        <source>Overwrite</source>
        <translation>覆盖</translation>
    </message>
    <message>
        <source>Overwrite puts your text in the file. Reload shows the file&apos;s text here, and Undo brings yours back.</source>
        <translation>“覆盖”会把你的文本写入文件。“重新加载”会在此显示文件中的文本，撤销即可找回你的文本。</translation>
    </message>
    <message>
        <source>Reload</source>
        <translation>重新加载</translation>
    </message>
    <message>
        <source>Save Again</source>
        <translation>重新保存</translation>
    </message>
    <message>
        <source>Save Again makes the file anew, with your text.</source>
        <translation>“重新保存”会用你的文本重新创建该文件。</translation>
    </message>
    <message>
        <source>{name} was changed outside the app</source>
        <translation>{name} 已在应用之外被修改</translation>
    </message>
</context>
<context>
    <name>EntryView</name>
    <message>
        <source>Edit…</source>
        <translation>编辑…</translation>
    </message>
    <message>
        <source>It becomes a file of this project, and goes to whoever gets that.</source>
        <translation>它将成为此项目的文件，拿到项目的人都会得到它。</translation>
    </message>
    <message>
        <source>It leaves the project, and is used in all of yours.</source>
        <translation>它将离开此项目，并用于你的所有项目。</translation>
    </message>
    <message>
        <source>Its text</source>
        <translation>正文</translation>
    </message>
    <message>
        <source>Move</source>
        <translation>移动</translation>
    </message>
    <message>
        <source>Move to Personal</source>
        <translation>移到个人</translation>
    </message>
    <message>
        <source>Move to This Project</source>
        <translation>移到此项目</translation>
    </message>
    <message>
        <source>Move to Trash</source>
        <translation>移到回收站</translation>
    </message>
    <message>
        <source>Move {file} to the trash?</source>
        <translation>将 {file} 移到回收站？</translation>
    </message>
    <message>
        <source>Move {name}?</source>
        <translation>移动 {name}？</translation>
    </message>
    <message>
        <source>Not sent here: the project has one with this id.</source>
        <translation>此处不发送：项目中有同 id 的条目。</translation>
    </message>
    <message>
        <source>Not sent until you trust the project.</source>
        <translation>信任此项目后才会发送。</translation>
    </message>
    <message>
        <source>On</source>
        <translation>启用</translation>
    </message>
    <message>
        <source>Save</source>
        <translation>保存</translation>
    </message>
    <message>
        <source>Sent when it fits the message.</source>
        <translation>与消息相关时发送。</translation>
    </message>
    <message>
        <source>Sent when such a file is in play: {globs}</source>
        <translation>涉及此类文件时发送：{globs}</translation>
    </message>
    <message>
        <source>Sent with every message.</source>
        <translation>随每条消息发送。</translation>
    </message>
    <message>
        <source>Show in Folder</source>
        <translation>在文件夹中显示</translation>
    </message>
    <message>
        <source>Switched off, so it is not sent.</source>
        <translation>已停用，不会发送。</translation>
    </message>
    <message>
        <source>The model can load it.</source>
        <translation>模型可以加载它。</translation>
    </message>
    <message>
        <source>Type /{name} to use it.</source>
        <translation>输入 /{name} 即可使用。</translation>
    </message>
</context>
<context>
    <name>ErrorReporter</name>
    <message>
        <source>Everything that was shown as saved is safe.</source>
        <translation>所有显示为已保存的内容都是安全的。</translation>
    </message>
    <message>
        <source>Kxen Desktop met an unexpected error</source>
        <translation>Kxen Desktop 遇到意外错误</translation>
    </message>
    <message>
        <source>That did not work</source>
        <translation>操作未成功</translation>
    </message>
    <message>
        <source>The details were written to {path}.</source>
        <translation>详情已写入 {path}。</translation>
    </message>
    <message>
        <source>To report it, choose Help → Copy Diagnostics.</source>
        <translation>如需报告此问题，请选择“帮助 → 复制诊断信息”。</translation>
    </message>
</context>
<context>
    <name>Exporter</name>
    <message>
        <source>Export as Markdown</source>
        <translation>导出为 Markdown</translation>
    </message>
    <message>
        <source>Exported to {name}.</source>
        <translation>已导出到 {name}。</translation>
    </message>
    <message>
        <source>The session is on the clipboard, as Markdown.</source>
        <translation>会话已以 Markdown 格式复制到剪贴板。</translation>
    </message>
</context>
<context>
    <name>FailureNotice</name>
    <message>
        <source>Dismiss</source>
        <translation>关闭</translation>
    </message>
    <message>
        <source>Not attached</source>
        <translation>未能附加</translation>
    </message>
    <message>
        <source>Not saved</source>
        <translation>未保存</translation>
    </message>
    <message>
        <source>Not sent</source>
        <translation>未发送</translation>
    </message>
    <message>
        <source>That did not work</source>
        <translation>操作未成功</translation>
    </message>
</context>
<context>
    <name>FileActions</name>
    <message>
        <source>Bring Back</source>
        <translation>带回</translation>
    </message>
    <message>
        <source>Bring these changes back?</source>
        <translation>带回这些更改？</translation>
    </message>
    <message>
        <source>Committed as {name}.</source>
        <translation>已提交为 {name}。</translation>
    </message>
    <message>
        <source>Files brought back: {count}.</source>
        <translation>已带回 {count} 个文件。</translation>
    </message>
    <message>
        <source>Its uncommitted work is saved as a patch, for git apply:
{path}</source>
        <translation>其中未提交的工作已保存为补丁，可用 git apply 应用：
{path}</translation>
    </message>
    <message>
        <source>Making a worktree…</source>
        <translation>正在创建工作树…</translation>
    </message>
    <message>
        <source>Move this worktree to the trash?</source>
        <translation>将此工作树移到回收站？</translation>
    </message>
    <message>
        <source>No undo point holds them as they are now, so they were not touched:</source>
        <translation>没有撤销点保存着它们现在的内容，因此未作改动：</translation>
    </message>
    <message>
        <source>Not brought back</source>
        <translation>未带回</translation>
    </message>
    <message>
        <source>Remove</source>
        <translation>移除</translation>
    </message>
    <message>
        <source>Rewound.</source>
        <translation>已回退。</translation>
    </message>
    <message>
        <source>Some files were left alone</source>
        <translation>有些文件保持未动</translation>
    </message>
    <message>
        <source>That is undone.</source>
        <translation>已撤销。</translation>
    </message>
    <message>
        <source>The hunk is reverted.</source>
        <translation>该片段已还原。</translation>
    </message>
    <message>
        <source>The worktree is in the trash</source>
        <translation>工作树已在回收站中</translation>
    </message>
    <message>
        <source>They are made in the workspace&apos;s files: all of them or none. Nothing is committed.</source>
        <translation>这些更改会应用到工作区的文件：要么全部应用，要么都不应用。不会提交任何内容。</translation>
    </message>
    <message>
        <source>This worktree starts from the last commit.</source>
        <translation>此工作树从最近一次提交开始。</translation>
    </message>
    <message>
        <source>Uncommitted work is saved as a patch first. Its git branch and its sessions stay.</source>
        <translation>未提交的工作会先保存为补丁。其 git 分支和会话会保留。</translation>
    </message>
    <message>
        <source>Undo</source>
        <translation>撤销</translation>
    </message>
    <message>
        <source>{file} is reverted.</source>
        <translation>{file} 已还原。</translation>
    </message>
</context>
<context>
    <name>FileOpener</name>
    <message>
        <source>Open In</source>
        <translation>打开方式</translation>
    </message>
</context>
<context>
    <name>Files</name>
    <message>
        <source>That folder holds Kxen&apos;s own data. Choose another.</source>
        <translation>该文件夹存放着 Kxen 自己的数据，请另选一个。</translation>
    </message>
</context>
<context>
    <name>FilesTab</name>
    <message>
        <source>In the trash</source>
        <translation>在回收站中</translation>
    </message>
    <message>
        <source>Move to the trash</source>
        <translation>移到回收站</translation>
    </message>
    <message>
        <source>Preview</source>
        <translation>预览</translation>
    </message>
    <message>
        <source>Restore</source>
        <translation>恢复</translation>
    </message>
    <message>
        <source>Save the file</source>
        <translation>保存文件</translation>
    </message>
    <message>
        <source>Save…</source>
        <translation>保存…</translation>
    </message>
</context>
<context>
    <name>FindBar</name>
    <message>
        <source>Close</source>
        <translation>关闭</translation>
    </message>
    <message>
        <source>Earlier (Enter)</source>
        <translation>上一条（Enter）</translation>
    </message>
    <message>
        <source>Find in this session</source>
        <translation>在此会话中查找</translation>
    </message>
    <message>
        <source>Later (Shift+Enter)</source>
        <translation>下一条（Shift+Enter）</translation>
    </message>
    <message>
        <source>Message {number} of {count}</source>
        <translation>第 {number} 条，共 {count} 条</translation>
    </message>
    <message>
        <source>No match</source>
        <translation>没有匹配项</translation>
    </message>
</context>
<context>
    <name>FindingCard</name>
    <message>
        <source>Details</source>
        <translation>详情</translation>
    </message>
    <message>
        <source>Show in Folder</source>
        <translation>在文件夹中显示</translation>
    </message>
    <message>
        <source>{file}, line {line}</source>
        <translation>{file}，第 {line} 行</translation>
    </message>
</context>
<context>
    <name>FoldWidget</name>
    <message>
        <source>Open the file</source>
        <translation>打开文件</translation>
    </message>
    <message>
        <source>Steps</source>
        <translation>步骤</translation>
    </message>
</context>
<context>
    <name>FollowedHistories</name>
    <message>
        <source>Follow their history</source>
        <translation>跟随它们的历史记录</translation>
    </message>
    <message>
        <source>Kxen reads these folders, and keeps a copy of each session, also after its program deletes it. They are never changed, and nothing leaves this computer.</source>
        <translation>Kxen 会读取这些文件夹并保留每个会话的副本，即使原程序将其删除也不受影响。这些文件夹不会被修改，任何内容都不会离开这台电脑。</translation>
    </message>
    <message>
        <source>Not found at {path}</source>
        <translation>在 {path} 未找到</translation>
    </message>
</context>
<context>
    <name>Footer</name>
    <message>
        <source>Ask others the same…</source>
        <translation>向其他模型提同样的问题…</translation>
    </message>
    <message>
        <source>Branch from here</source>
        <translation>从这里分支</translation>
    </message>
    <message>
        <source>Branch in a worktree</source>
        <translation>在工作树中分支</translation>
    </message>
    <message>
        <source>Copy message</source>
        <translation>复制消息</translation>
    </message>
    <message>
        <source>Edit and resend</source>
        <translation>编辑并重新发送</translation>
    </message>
    <message>
        <source>Knowledge sent with it…</source>
        <translation>随它发送的知识…</translation>
    </message>
    <message>
        <source>Next version</source>
        <translation>下一个版本</translation>
    </message>
    <message>
        <source>Previous version</source>
        <translation>上一个版本</translation>
    </message>
    <message>
        <source>Regenerate</source>
        <translation>重新生成</translation>
    </message>
    <message>
        <source>Rewind to here…</source>
        <translation>回退到这里…</translation>
    </message>
    <message>
        <source>{number} of {count}</source>
        <translation>{number}/{count}</translation>
    </message>
</context>
<context>
    <name>FormDialog</name>
    <message>
        <source>Cancel</source>
        <translation>取消</translation>
    </message>
    <message>
        <source>Discard</source>
        <translation>放弃</translation>
    </message>
    <message>
        <source>Discard what you entered here?</source>
        <translation>放弃在这里输入的内容？</translation>
    </message>
    <message>
        <source>Not saved</source>
        <translation>未保存</translation>
    </message>
</context>
<context>
    <name>FoundOffers</name>
    <message>
        <source>A copy of {place} is saved, and is sent to {provider} only.</source>
        <translation>会保存 {place} 的副本，且只发送给 {provider}。</translation>
    </message>
    <message>
        <source>Cancel</source>
        <translation>取消</translation>
    </message>
    <message>
        <source>Follow</source>
        <translation>跟随</translation>
    </message>
    <message>
        <source>Found on this computer</source>
        <translation>在这台电脑上找到</translation>
    </message>
    <message>
        <source>History of {tool}</source>
        <translation>{tool} 的历史记录</translation>
    </message>
    <message>
        <source>None of these is read or contacted until you choose it.</source>
        <translation>在你选择之前，不会读取或连接其中任何一项。</translation>
    </message>
    <message>
        <source>Set Up…</source>
        <translation>设置…</translation>
    </message>
    <message>
        <source>Setting up…</source>
        <translation>正在设置…</translation>
    </message>
    <message>
        <source>The sessions in {path} are copied, now and as they grow.</source>
        <translation>会复制 {path} 中的会话，并随其增长持续更新。</translation>
    </message>
    <message>
        <source>Use</source>
        <translation>使用</translation>
    </message>
    <message>
        <source>Work with a model that it has downloaded.</source>
        <translation>使用它已下载的模型。</translation>
    </message>
    <message>
        <source>Work with it here, on its own sign-in.</source>
        <translation>在这里使用它，沿用它自己的登录。</translation>
    </message>
    <message>
        <source>Work with it here, on its own sign-in. First npm installs {package}.</source>
        <translation>在这里使用它，沿用它自己的登录。npm 会先安装 {package}。</translation>
    </message>
    <message>
        <source>{provider} API key</source>
        <translation>{provider} API 密钥</translation>
    </message>
</context>
<context>
    <name>GeneralTab</name>
    <message>
        <source>A link to a file opens in</source>
        <translation>文件链接的打开方式</translation>
    </message>
    <message>
        <source>A message sent during a reply</source>
        <translation>回复期间发送的消息</translation>
    </message>
    <message>
        <source>Another</source>
        <translation>其他</translation>
    </message>
    <message>
        <source>Appearance</source>
        <translation>外观</translation>
    </message>
    <message>
        <source>By hand</source>
        <translation>手动编辑</translation>
    </message>
    <message>
        <source>Dark</source>
        <translation>深色</translation>
    </message>
    <message>
        <source>Edits count at once, and your comments are kept.</source>
        <translation>编辑立即生效，你的注释会保留。</translation>
    </message>
    <message>
        <source>Follow the system</source>
        <translation>跟随系统</translation>
    </message>
    <message>
        <source>Further certificates</source>
        <translation>额外的证书</translation>
    </message>
    <message>
        <source>Language</source>
        <translation>语言</translation>
    </message>
    <message>
        <source>Light</source>
        <translation>浅色</translation>
    </message>
    <message>
        <source>Network</source>
        <translation>网络</translation>
    </message>
    <message>
        <source>Never used for this computer or a local address.</source>
        <translation>访问本机或局域网地址时不使用。</translation>
    </message>
    <message>
        <source>None</source>
        <translation>无</translation>
    </message>
    <message>
        <source>Proxy</source>
        <translation>代理</translation>
    </message>
    <message>
        <source>Proxy address</source>
        <translation>代理地址</translation>
    </message>
    <message>
        <source>Raise it for a slow local model.</source>
        <translation>本地模型较慢时可调高。</translation>
    </message>
    <message>
        <source>Seconds to wait for a silent server</source>
        <translation>服务器无响应时等待的秒数</translation>
    </message>
    <message>
        <source>Show in Folder</source>
        <translation>在文件夹中显示</translation>
    </message>
    <message>
        <source>Steers it at its next step</source>
        <translation>在下一步引导它</translation>
    </message>
    <message>
        <source>Stops the reply</source>
        <translation>停止当前回复</translation>
    </message>
    <message>
        <source>System notifications</source>
        <translation>系统通知</translation>
    </message>
    <message>
        <source>Ten take about ten minutes. Each may be billed.</source>
        <translation>十次约需十分钟。每次都可能计费。</translation>
    </message>
    <message>
        <source>The path of a PEM file</source>
        <translation>PEM 文件的路径</translation>
    </message>
    <message>
        <source>The system&apos;s</source>
        <translation>系统代理</translation>
    </message>
    <message>
        <source>The system&apos;s own are always trusted.</source>
        <translation>系统自带的证书始终受信任。</translation>
    </message>
    <message>
        <source>The viewer</source>
        <translation>内置查看器</translation>
    </message>
    <message>
        <source>These keys are kept, but have no effect here: {keys}.</source>
        <translation>以下配置项会保留，但在这里不起作用：{keys}。</translation>
    </message>
    <message>
        <source>Times to repeat a request that failed</source>
        <translation>请求失败后的重试次数</translation>
    </message>
    <message>
        <source>Waits its turn</source>
        <translation>排队等待</translation>
    </message>
    <message>
        <source>When a run ends while you are elsewhere.</source>
        <translation>在你处理别的事情时，运行结束会通知你。</translation>
    </message>
    <message>
        <source>Window</source>
        <translation>窗口</translation>
    </message>
</context>
<context>
    <name>GoalEditor</name>
    <message>
        <source>Adjust the goal</source>
        <translation>调整目标</translation>
    </message>
    <message>
        <source>Approvals still apply. Budgets are checked between calls.</source>
        <translation>审批照常生效。预算在两次调用之间检查。</translation>
    </message>
    <message>
        <source>Completion criteria</source>
        <translation>完成标准</translation>
    </message>
    <message>
        <source>Constraints</source>
        <translation>约束</translation>
    </message>
    <message>
        <source>Minutes</source>
        <translation>分钟</translation>
    </message>
    <message>
        <source>No limit</source>
        <translation>不限</translation>
    </message>
    <message>
        <source>Objective</source>
        <translation>目标说明</translation>
    </message>
    <message>
        <source>One on each line, such as: the tests pass</source>
        <translation>每行一条，例如：测试全部通过</translation>
    </message>
    <message>
        <source>Optional, such as: leave the public API as it is</source>
        <translation>可选，例如：不要改动公开 API</translation>
    </message>
    <message>
        <source>Save</source>
        <translation>保存</translation>
    </message>
    <message>
        <source>Save and Resume</source>
        <translation>保存并继续</translation>
    </message>
    <message>
        <source>Saving acknowledges that a call&apos;s cost or result is UNKNOWN.</source>
        <translation>保存即表示确认某次调用的费用或结果未知。</translation>
    </message>
    <message>
        <source>Set a goal</source>
        <translation>设置目标</translation>
    </message>
    <message>
        <source>Start</source>
        <translation>启动</translation>
    </message>
    <message>
        <source>Tokens</source>
        <translation>Token 用量</translation>
    </message>
    <message>
        <source>Turns</source>
        <translation>轮数</translation>
    </message>
    <message>
        <source>What is to be reached</source>
        <translation>要达成什么</translation>
    </message>
</context>
<context>
    <name>GoalPanel</name>
    <message>
        <source>Blocked</source>
        <translation>受阻</translation>
    </message>
    <message>
        <source>Cancelled</source>
        <translation>已取消</translation>
    </message>
    <message>
        <source>Goal</source>
        <translation>目标</translation>
    </message>
    <message>
        <source>Not started</source>
        <translation>未开始</translation>
    </message>
    <message>
        <source>Out of budget</source>
        <translation>预算用尽</translation>
    </message>
    <message>
        <source>Paused</source>
        <translation>已暂停</translation>
    </message>
    <message>
        <source>Reached</source>
        <translation>已达成</translation>
    </message>
    <message>
        <source>Waiting</source>
        <translation>等待中</translation>
    </message>
    <message>
        <source>Working</source>
        <translation>进行中</translation>
    </message>
</context>
<context>
    <name>GoalView</name>
    <message>
        <source>A call&apos;s cost is UNKNOWN. Adjust the goal to acknowledge that.</source>
        <translation>有一次调用的费用未知。调整目标即可确认。</translation>
    </message>
    <message>
        <source>Adjust it to go on.</source>
        <translation>调整后可继续。</translation>
    </message>
    <message>
        <source>Adjust…</source>
        <translation>调整…</translation>
    </message>
    <message>
        <source>Cancel the Goal</source>
        <translation>取消目标</translation>
    </message>
    <message>
        <source>Cancel the goal</source>
        <translation>取消目标</translation>
    </message>
    <message>
        <source>Cancel this goal?</source>
        <translation>取消此目标？</translation>
    </message>
    <message>
        <source>Evidence: {text}</source>
        <translation>证据：{text}</translation>
    </message>
    <message>
        <source>It goes on when you resume it.</source>
        <translation>点击继续后会接着推进。</translation>
    </message>
    <message>
        <source>It was set in kxen, for every session.</source>
        <translation>它是在 kxen 中为所有会话设置的。</translation>
    </message>
    <message>
        <source>Met: {reason}</source>
        <translation>已满足：{reason}</translation>
    </message>
    <message>
        <source>Minutes</source>
        <translation>分钟</translation>
    </message>
    <message>
        <source>No goal yet</source>
        <translation>还没有目标</translation>
    </message>
    <message>
        <source>Not met: {reason}</source>
        <translation>未满足：{reason}</translation>
    </message>
    <message>
        <source>Pause</source>
        <translation>暂停</translation>
    </message>
    <message>
        <source>Resume</source>
        <translation>继续</translation>
    </message>
    <message>
        <source>Say what is to be reached, and the session keeps working toward it within your budget. A second call checks the result.</source>
        <translation>说明要达成什么，会话就会在预算内持续推进。另一次调用会核查结果。</translation>
    </message>
    <message>
        <source>Set a Goal…</source>
        <translation>设置目标…</translation>
    </message>
    <message>
        <source>Start</source>
        <translation>启动</translation>
    </message>
    <message>
        <source>Tokens</source>
        <translation>Token 用量</translation>
    </message>
    <message>
        <source>Turns</source>
        <translation>轮数</translation>
    </message>
    <message>
        <source>What was done stays as it is.</source>
        <translation>已完成的工作保持不变。</translation>
    </message>
    <message>
        <source>{used} of {limit}</source>
        <translation>{used} / {limit}</translation>
    </message>
</context>
<context>
    <name>GroupDetail</name>
    <message>
        <source>Archive</source>
        <translation>归档</translation>
    </message>
    <message>
        <source>Archive this conversation?</source>
        <translation>归档这个对话？</translation>
    </message>
    <message>
        <source>Its open runs are cancelled. It can still be read, but not continued.</source>
        <translation>其中未结束的运行会被取消。对话仍可阅读，但不能继续。</translation>
    </message>
    <message>
        <source>Name a bot with @, or write @everyone…</source>
        <translation>用 @ 点名机器人，或写 @所有人…</translation>
    </message>
    <message>
        <source>Pause</source>
        <translation>暂停</translation>
    </message>
    <message>
        <source>Resume</source>
        <translation>继续</translation>
    </message>
    <message>
        <source>Who Takes Part…</source>
        <translation>参与者…</translation>
    </message>
</context>
<context>
    <name>HelpCommands</name>
    <message>
        <source>Paste them into your report. They hold no keys, titles or message text.</source>
        <translation>请将其粘贴到问题报告中。其中不含密钥、标题或消息内容。</translation>
    </message>
    <message>
        <source>The diagnostics were copied</source>
        <translation>已复制诊断信息</translation>
    </message>
    <message>
        <source>Your data is in {folder}.

Free software under the MIT licence. Built with Qt {qt} and PySide6 (LGPL 3), with icons from Lucide (ISC).</source>
        <translation>你的数据位于 {folder}。

本软件是采用 MIT 许可证的自由软件。基于 Qt {qt} 和 PySide6（LGPL 3）构建，图标来自 Lucide（ISC）。</translation>
    </message>
</context>
<context>
    <name>HunkBar</name>
    <message>
        <source>Keep</source>
        <translation>保留</translation>
    </message>
    <message>
        <source>Kept</source>
        <translation>已保留</translation>
    </message>
    <message>
        <source>Line {line}</source>
        <translation>第 {line} 行</translation>
    </message>
    <message>
        <source>Revert</source>
        <translation>还原</translation>
    </message>
</context>
<context>
    <name>ImportDialog</name>
    <message>
        <source>Cancel</source>
        <translation>取消</translation>
    </message>
    <message>
        <source>Done</source>
        <translation>完成</translation>
    </message>
    <message>
        <source>If you agree, the transcripts in these folders are read. They are never changed, and nothing leaves this computer. You see what was found before it is imported.</source>
        <translation>如果你同意，将读取这些文件夹中的对话记录。它们不会被改动，也不会有任何内容离开这台电脑。导入前你会先看到找到了什么。</translation>
    </message>
    <message>
        <source>Import</source>
        <translation>导入</translation>
    </message>
    <message>
        <source>Import again to get the rest.</source>
        <translation>再次导入即可获取其余部分。</translation>
    </message>
    <message>
        <source>Import your history</source>
        <translation>导入历史记录</translation>
    </message>
    <message>
        <source>Imported before: {transcripts}.</source>
        <translation>此前已导入：{transcripts}。</translation>
    </message>
    <message>
        <source>Importing… If you cancel, what is imported by then stays.</source>
        <translation>正在导入…如果取消，已导入的部分会保留。</translation>
    </message>
    <message>
        <source>Looking through the folders…</source>
        <translation>正在查看文件夹…</translation>
    </message>
    <message>
        <source>New sessions: {count}.</source>
        <translation>新会话：{count} 个。</translation>
    </message>
    <message>
        <source>No conversation was found in these folders.</source>
        <translation>这些文件夹中没有找到对话。</translation>
    </message>
    <message>
        <source>Nothing new was found</source>
        <translation>没有新内容</translation>
    </message>
    <message>
        <source>Progress</source>
        <translation>进度</translation>
    </message>
    <message>
        <source>Read These Folders</source>
        <translation>读取这些文件夹</translation>
    </message>
    <message>
        <source>Sessions with new messages: {count}.</source>
        <translation>有新消息的会话：{count} 个。</translation>
    </message>
    <message>
        <source>The import stopped</source>
        <translation>导入已停止</translation>
    </message>
    <message>
        <source>To import: {transcripts}, {size}. Click a workspace to leave it out.</source>
        <translation>将导入：{transcripts}，{size}。点击工作区可将其排除。</translation>
    </message>
    <message>
        <source>Tokens, shown in Usage as imported: {count}.</source>
        <translation>token 数（在用量中标为已导入）：{count}。</translation>
    </message>
    <message>
        <source>What was left out</source>
        <translation>未导入的内容</translation>
    </message>
    <message>
        <source>Your history is here</source>
        <translation>历史记录已导入</translation>
    </message>
</context>
<context>
    <name>JournalView</name>
    <message>
        <source>Check the workspace. The model gets your words as the call&apos;s result.</source>
        <translation>请检查工作区。你写的内容会作为该调用的结果交给模型。</translation>
    </message>
    <message>
        <source>Copy the session&apos;s id</source>
        <translation>复制会话 ID</translation>
    </message>
    <message>
        <source>Details</source>
        <translation>详情</translation>
    </message>
    <message>
        <source>Failed</source>
        <translation>失败</translation>
    </message>
    <message>
        <source>It was cut off, so it may have had all, some or none of its effect.</source>
        <translation>它被中断了，可能已全部生效、部分生效或完全没有生效。</translation>
    </message>
    <message>
        <source>Running</source>
        <translation>运行中</translation>
    </message>
    <message>
        <source>Save</source>
        <translation>保存</translation>
    </message>
    <message>
        <source>Say What Happened…</source>
        <translation>说明实际结果…</translation>
    </message>
    <message>
        <source>Task</source>
        <translation>任务</translation>
    </message>
    <message>
        <source>The call failed</source>
        <translation>该调用失败了</translation>
    </message>
    <message>
        <source>To go on, in its workspace:</source>
        <translation>要继续，请在其工作区中运行：</translation>
    </message>
    <message>
        <source>Tool journal</source>
        <translation>工具日志</translation>
    </message>
    <message>
        <source>UNKNOWN</source>
        <translation>未知</translation>
    </message>
</context>
<context>
    <name>KnowledgePage</name>
    <message>
        <source>Entries</source>
        <translation>条目</translation>
    </message>
    <message>
        <source>Knowledge</source>
        <translation>知识</translation>
    </message>
    <message>
        <source>Left out: {reasons}</source>
        <translation>未载入：{reasons}</translation>
    </message>
    <message>
        <source>Loading…</source>
        <translation>正在加载…</translation>
    </message>
    <message>
        <source>New…</source>
        <translation>新建…</translation>
    </message>
    <message>
        <source>Nothing matches.</source>
        <translation>没有匹配项。</translation>
    </message>
    <message>
        <source>Options…</source>
        <translation>选项…</translation>
    </message>
    <message>
        <source>Personal only</source>
        <translation>仅个人</translation>
    </message>
    <message>
        <source>Review…</source>
        <translation>查看…</translation>
    </message>
    <message>
        <source>Rules always reach the model, and notes when they fit. Add one here, or start a message with #.</source>
        <translation>规则总会发给模型，笔记则在相关时发送。可在此添加，或以 # 开头输入消息。</translation>
    </message>
    <message>
        <source>Search knowledge</source>
        <translation>搜索知识</translation>
    </message>
    <message>
        <source>The project&apos;s entries are not used until you trust it</source>
        <translation>信任此项目后才会使用其条目</translation>
    </message>
    <message>
        <source>off</source>
        <translation>已停用</translation>
    </message>
</context>
<context>
    <name>LanguageSwitch</name>
    <message>
        <source>The language changes once open dialogs and pending work are done.</source>
        <translation>对话框关闭、手头的工作完成后，语言就会切换。</translation>
    </message>
</context>
<context>
    <name>Launcher</name>
    <message>
        <source>Kxen Desktop (demo)</source>
        <translation>Kxen Desktop（演示）</translation>
    </message>
    <message>
        <source>Kxen Desktop (read-only)</source>
        <translation>Kxen Desktop（只读）</translation>
    </message>
    <message>
        <source>Kxen Desktop cannot start</source>
        <translation>Kxen Desktop 无法启动</translation>
    </message>
    <message>
        <source>Quit</source>
        <translation>退出</translation>
    </message>
    <message>
        <source>The kxen app, or a kxenctl command, has {folder} open, and only one program may write there at a time. Close it, then try again.</source>
        <translation>kxen 应用或某个 kxenctl 命令已打开 {folder}，而同一时间只能有一个程序写入。请关闭它，然后重试。</translation>
    </message>
    <message>
        <source>Try Again</source>
        <translation>重试</translation>
    </message>
    <message>
        <source>kxen is using your data</source>
        <translation>kxen 正在使用你的数据</translation>
    </message>
</context>
<context>
    <name>Learning</name>
    <message>
        <source>Asking the model what was learned…</source>
        <translation>正在询问模型学到了什么…</translation>
    </message>
    <message>
        <source>Cancel</source>
        <translation>取消</translation>
    </message>
    <message>
        <source>New personal notes: {count}.</source>
        <translation>新的个人笔记：{count} 条。</translation>
    </message>
    <message>
        <source>Show</source>
        <translation>查看</translation>
    </message>
    <message>
        <source>The note is saved.</source>
        <translation>笔记已保存。</translation>
    </message>
    <message>
        <source>There was nothing new to learn.</source>
        <translation>没有新的内容可学。</translation>
    </message>
</context>
<context>
    <name>Legend</name>
    <message>
        <source>Last {count} days</source>
        <translation>最近 {count} 天</translation>
    </message>
    <message>
        <source>cost {cost}</source>
        <translation>费用 {cost}</translation>
    </message>
    <message>
        <source>nothing spent</source>
        <translation>没有用量</translation>
    </message>
</context>
<context>
    <name>LimitsTab</name>
    <message>
        <source>A budget warns at 80% and refuses once it is used up. The call that crosses it is finished.</source>
        <translation>预算用到 80% 时提醒，用完后拒绝调用。跨过上限的那次调用会正常完成。</translation>
    </message>
    <message>
        <source>All providers</source>
        <translation>所有服务商</translation>
    </message>
    <message>
        <source>Calls a minute</source>
        <translation>每分钟调用数</translation>
    </message>
    <message>
        <source>Calls at once</source>
        <translation>并发调用数</translation>
    </message>
    <message>
        <source>Calls at once, in all</source>
        <translation>总并发调用数</translation>
    </message>
    <message>
        <source>Daily cost budget</source>
        <translation>每日费用预算</translation>
    </message>
    <message>
        <source>Daily token budget</source>
        <translation>每日 token 预算</translation>
    </message>
    <message>
        <source>Dollars a million tokens. Usage has the prices of single models.</source>
        <translation>每百万 token 的美元价格。各个模型的价格在“用量”中设置。</translation>
    </message>
    <message>
        <source>In dollars. It needs both prices.</source>
        <translation>单位为美元，需要同时设置两个价格。</translation>
    </message>
    <message>
        <source>Input and output, of all providers.</source>
        <translation>所有服务商的输入与输出之和。</translation>
    </message>
    <message>
        <source>Input price</source>
        <translation>输入价格</translation>
    </message>
    <message>
        <source>No limit</source>
        <translation>不限</translation>
    </message>
    <message>
        <source>One provider</source>
        <translation>单个服务商</translation>
    </message>
    <message>
        <source>Others wait their turn.</source>
        <translation>其余调用排队等待。</translation>
    </message>
    <message>
        <source>Output price</source>
        <translation>输出价格</translation>
    </message>
    <message>
        <source>Provider</source>
        <translation>服务商</translation>
    </message>
    <message>
        <source>UNKNOWN</source>
        <translation>未知</translation>
    </message>
</context>
<context>
    <name>ListDialog</name>
    <message>
        <source>Close</source>
        <translation>关闭</translation>
    </message>
    <message>
        <source>Loading…</source>
        <translation>正在加载…</translation>
    </message>
</context>
<context>
    <name>LongTextDialog</name>
    <message>
        <source>Copy all</source>
        <translation>全部复制</translation>
    </message>
    <message>
        <source>Last page</source>
        <translation>最后一页</translation>
    </message>
    <message>
        <source>Next page</source>
        <translation>下一页</translation>
    </message>
    <message>
        <source>Previous page</source>
        <translation>上一页</translation>
    </message>
    <message>
        <source>The whole message</source>
        <translation>完整消息</translation>
    </message>
    <message>
        <source>{number} of {count}</source>
        <translation>{number}/{count}</translation>
    </message>
</context>
<context>
    <name>MainWindow</name>
    <message>
        <source>Choose a project folder</source>
        <translation>选择项目文件夹</translation>
    </message>
    <message>
        <source>The session is archived.</source>
        <translation>会话已归档。</translation>
    </message>
    <message>
        <source>Undo</source>
        <translation>撤销</translation>
    </message>
</context>
<context>
    <name>Mcp</name>
    <message>
        <source>Add an MCP server</source>
        <translation>添加 MCP 服务器</translation>
    </message>
    <message>
        <source>Add and Start</source>
        <translation>添加并启动</translation>
    </message>
    <message>
        <source>Cannot start: {cause}</source>
        <translation>无法启动：{cause}</translation>
    </message>
    <message>
        <source>Each STORED placeholder stands for a value that is kept private. Leave it to keep the value, or type a new value in its place.</source>
        <translation>每个 STORED 占位符代表一个保密的值。保持不变即可保留该值，也可以在原处输入新值。</translation>
    </message>
    <message>
        <source>Edit an MCP server</source>
        <translation>编辑 MCP 服务器</translation>
    </message>
    <message>
        <source>Failed: {cause}</source>
        <translation>失败：{cause}</translation>
    </message>
    <message>
        <source>It needs you to sign in</source>
        <translation>需要你登录</translation>
    </message>
    <message>
        <source>JSON, command or address</source>
        <translation>JSON、命令或地址</translation>
    </message>
    <message>
        <source>Name</source>
        <translation>名称</translation>
    </message>
    <message>
        <source>Not needed if the JSON has one</source>
        <translation>JSON 中已有名称时可不填</translation>
    </message>
    <message>
        <source>Paste the JSON from its README, or give a command or an address. A command runs with your rights. Variables, headers and client secrets are kept in a private file.</source>
        <translation>粘贴其 README 中的 JSON，或输入命令或地址。命令以你的权限运行。环境变量、请求头和客户端密钥保存在私有文件中。</translation>
    </message>
    <message>
        <source>Running. Tools: {count}</source>
        <translation>运行中。工具：{count} 个</translation>
    </message>
    <message>
        <source>Save and Start</source>
        <translation>保存并启动</translation>
    </message>
    <message>
        <source>Starting…</source>
        <translation>正在启动…</translation>
    </message>
    <message>
        <source>Starts with the next message</source>
        <translation>将随下一条消息启动</translation>
    </message>
    <message>
        <source>Waits for your approval</source>
        <translation>等待你的批准</translation>
    </message>
</context>
<context>
    <name>McpTab</name>
    <message>
        <source>Add…</source>
        <translation>添加…</translation>
    </message>
    <message>
        <source>Allow it until its command changes</source>
        <translation>允许，直到命令发生变化</translation>
    </message>
    <message>
        <source>Approve…</source>
        <translation>批准…</translation>
    </message>
    <message>
        <source>Cancel</source>
        <translation>取消</translation>
    </message>
    <message>
        <source>Details…</source>
        <translation>详情…</translation>
    </message>
    <message>
        <source>Experimental. What the model gives their tools leaves this computer.</source>
        <translation>实验功能。模型交给其工具的内容会离开这台电脑。</translation>
    </message>
    <message>
        <source>It runs with your rights, in no sandbox.</source>
        <translation>它将以你的权限运行，没有沙箱。</translation>
    </message>
    <message>
        <source>MCP servers</source>
        <translation>MCP 服务器</translation>
    </message>
    <message>
        <source>No server yet</source>
        <translation>还没有服务器</translation>
    </message>
    <message>
        <source>Paste the JSON that a server&apos;s README gives.</source>
        <translation>粘贴服务器 README 中给出的 JSON。</translation>
    </message>
    <message>
        <source>Personal only</source>
        <translation>仅个人</translation>
    </message>
    <message>
        <source>Restart</source>
        <translation>重启</translation>
    </message>
    <message>
        <source>Servers at an address</source>
        <translation>远程服务器</translation>
    </message>
    <message>
        <source>Sign In…</source>
        <translation>登录…</translation>
    </message>
    <message>
        <source>Start</source>
        <translation>启动</translation>
    </message>
    <message>
        <source>Start this project&apos;s MCP server {name}?</source>
        <translation>启动此项目的 MCP 服务器 {name}？</translation>
    </message>
    <message>
        <source>They give the model more tools. A project&apos;s own, in .mcp.json, count once it is trusted.</source>
        <translation>它们为模型提供更多工具。项目自带的（在 .mcp.json 中）在信任后生效。</translation>
    </message>
    <message>
        <source>Waiting for your browser…</source>
        <translation>正在等待浏览器…</translation>
    </message>
</context>
<context>
    <name>MemberDialog</name>
    <message>
        <source>Approve</source>
        <translation>批准</translation>
    </message>
    <message>
        <source>Ask for Changes…</source>
        <translation>要求修改…</translation>
    </message>
    <message>
        <source>It revises its plan, and still may only read.</source>
        <translation>它会修改计划，并且仍然只能读取。</translation>
    </message>
    <message>
        <source>It waits for a verdict on its plan</source>
        <translation>它的计划正在等待审批</translation>
    </message>
    <message>
        <source>Its tasks go back on the board. Its transcript stays.</source>
        <translation>它的任务会放回任务板。对话记录会保留。</translation>
    </message>
    <message>
        <source>Message {name}…</source>
        <translation>给 {name} 发消息…</translation>
    </message>
    <message>
        <source>Observer</source>
        <translation>观察者</translation>
    </message>
    <message>
        <source>Remove</source>
        <translation>移除</translation>
    </message>
    <message>
        <source>Remove {name} from the team?</source>
        <translation>将 {name} 移出团队？</translation>
    </message>
    <message>
        <source>Resume</source>
        <translation>继续</translation>
    </message>
    <message>
        <source>Send</source>
        <translation>发送</translation>
    </message>
    <message>
        <source>Stop</source>
        <translation>停止</translation>
    </message>
    <message>
        <source>What should change?</source>
        <translation>需要改什么？</translation>
    </message>
</context>
<context>
    <name>MembersDialog</name>
    <message>
        <source>Moderator</source>
        <translation>主持人</translation>
    </message>
    <message>
        <source>Save</source>
        <translation>保存</translation>
    </message>
    <message>
        <source>Two to six bots. A message that names none with @ goes to the moderator.</source>
        <translation>两到六个机器人。没有用 @ 点名的消息会发给主持人。</translation>
    </message>
    <message>
        <source>Use the direct conversation of these two</source>
        <translation>使用这两个机器人的直接对话</translation>
    </message>
    <message>
        <source>Who takes part</source>
        <translation>参与者</translation>
    </message>
</context>
<context>
    <name>MemoryTab</name>
    <message>
        <source>Edit</source>
        <translation>编辑</translation>
    </message>
    <message>
        <source>Have it forget this?</source>
        <translation>让它忘掉这一条？</translation>
    </message>
    <message>
        <source>Keep secrets out of it.</source>
        <translation>请不要写入机密。</translation>
    </message>
    <message>
        <source>Remove</source>
        <translation>移除</translation>
    </message>
    <message>
        <source>Save</source>
        <translation>保存</translation>
    </message>
    <message>
        <source>Something to remember</source>
        <translation>要记住的内容</translation>
    </message>
</context>
<context>
    <name>MentionList</name>
    <message>
        <source>Attach this page</source>
        <translation>附加此网页</translation>
    </message>
    <message>
        <source>Esc keeps it as a message.</source>
        <translation>按 Esc 则作为消息保留。</translation>
    </message>
    <message>
        <source>Looking through the project…</source>
        <translation>正在浏览项目…</translation>
    </message>
    <message>
        <source>No file matches.</source>
        <translation>没有匹配的文件。</translation>
    </message>
    <message>
        <source>Only the first {count} files are searched.</source>
        <translation>只搜索前 {count} 个文件。</translation>
    </message>
    <message>
        <source>Suggestions</source>
        <translation>建议</translation>
    </message>
</context>
<context>
    <name>MessageBar</name>
    <message>
        <source>Message</source>
        <translation>消息</translation>
    </message>
    <message>
        <source>Send</source>
        <translation>发送</translation>
    </message>
</context>
<context>
    <name>MessageWidget</name>
    <message>
        <source>Connect a model…</source>
        <translation>连接模型…</translation>
    </message>
    <message>
        <source>Reply</source>
        <translation>回复</translation>
    </message>
    <message>
        <source>Retry</source>
        <translation>重试</translation>
    </message>
    <message>
        <source>Show more ({count} characters left)</source>
        <translation>显示更多（还有 {count} 个字符）</translation>
    </message>
    <message>
        <source>Your message</source>
        <translation>你的消息</translation>
    </message>
</context>
<context>
    <name>Mode</name>
    <message>
        <source>Accept edits</source>
        <translation>接受编辑</translation>
    </message>
    <message>
        <source>Ask</source>
        <translation>询问</translation>
    </message>
    <message>
        <source>Asks before edits and commands</source>
        <translation>编辑和运行命令前询问</translation>
    </message>
    <message>
        <source>Asks only to leave the sandbox</source>
        <translation>仅在离开沙箱时询问</translation>
    </message>
    <message>
        <source>Auto</source>
        <translation>自动</translation>
    </message>
    <message>
        <source>Chat only</source>
        <translation>仅聊天</translation>
    </message>
    <message>
        <source>No tools</source>
        <translation>不使用工具</translation>
    </message>
    <message>
        <source>Plan</source>
        <translation>计划</translation>
    </message>
    <message>
        <source>Reads, and changes nothing</source>
        <translation>只读取，不做更改</translation>
    </message>
    <message>
        <source>The same, as long as a rewind can take it back</source>
        <translation>同上，前提是可以回退</translation>
    </message>
</context>
<context>
    <name>ModelPicker</name>
    <message>
        <source>Add an agent…</source>
        <translation>添加智能体…</translation>
    </message>
    <message>
        <source>Agent</source>
        <translation>智能体</translation>
    </message>
    <message>
        <source>Connect a model…</source>
        <translation>连接模型…</translation>
    </message>
    <message>
        <source>Effort, limit and instructions…</source>
        <translation>推理强度、上限和指令…</translation>
    </message>
    <message>
        <source>Filter models</source>
        <translation>筛选模型</translation>
    </message>
    <message>
        <source>Models</source>
        <translation>模型</translation>
    </message>
    <message>
        <source>Use this for new sessions</source>
        <translation>用于新会话</translation>
    </message>
</context>
<context>
    <name>ModelsTab</name>
    <message>
        <source>A fallback is asked only when the first model did no work: it could not be reached, turned the request away, is over its budget, or has kept failing.</source>
        <translation>只有在首选模型确实没有处理请求时才会使用备用模型：无法连接、请求被拒、超出预算，或连续失败。</translation>
    </message>
    <message>
        <source>Catalogue</source>
        <translation>模型目录</translation>
    </message>
    <message>
        <source>Chat</source>
        <translation>聊天</translation>
    </message>
    <message>
        <source>Chat fallback</source>
        <translation>聊天备用</translation>
    </message>
    <message>
        <source>Context sizes and prices from models.dev</source>
        <translation>来自 models.dev 的上下文大小和价格</translation>
    </message>
    <message>
        <source>Fetched {when}.</source>
        <translation>获取于 {when}。</translation>
    </message>
    <message>
        <source>Fetching…</source>
        <translation>正在获取…</translation>
    </message>
    <message>
        <source>For checking that a goal is reached.</source>
        <translation>用于核查目标是否达成。</translation>
    </message>
    <message>
        <source>For compacting long conversations.</source>
        <translation>用于压缩长对话。</translation>
    </message>
    <message>
        <source>For sessions that have not chosen a model.</source>
        <translation>用于尚未选择模型的会话。</translation>
    </message>
    <message>
        <source>For teammates, the agents of a workflow, and bots.</source>
        <translation>用于队友、工作流中的智能体和机器人。</translation>
    </message>
    <message>
        <source>Grading</source>
        <translation>评审</translation>
    </message>
    <message>
        <source>Grading fallback</source>
        <translation>评审备用</translation>
    </message>
    <message>
        <source>Helper fallback</source>
        <translation>助手备用</translation>
    </message>
    <message>
        <source>Helpers</source>
        <translation>助手</translation>
    </message>
    <message>
        <source>None</source>
        <translation>无</translation>
    </message>
    <message>
        <source>Not fetched. It is contacted only when you ask.</source>
        <translation>尚未获取。只在你要求时才会联系它。</translation>
    </message>
    <message>
        <source>Refresh</source>
        <translation>刷新</translation>
    </message>
    <message>
        <source>Replies</source>
        <translation>回复</translation>
    </message>
    <message>
        <source>Roles</source>
        <translation>角色</translation>
    </message>
    <message>
        <source>Sent with every message, in every session.</source>
        <translation>随所有会话的每条消息一起发送。</translation>
    </message>
    <message>
        <source>Summaries</source>
        <translation>摘要</translation>
    </message>
    <message>
        <source>Summary fallback</source>
        <translation>摘要备用</translation>
    </message>
    <message>
        <source>The session&apos;s model</source>
        <translation>会话所用的模型</translation>
    </message>
</context>
<context>
    <name>MovedWorkspacesDialog</name>
    <message>
        <source>Close</source>
        <translation>关闭</translation>
    </message>
    <message>
        <source>Every workspace is where it should be</source>
        <translation>所有工作区都在原位</translation>
    </message>
    <message>
        <source>Locate…</source>
        <translation>定位…</translation>
    </message>
    <message>
        <source>Moved workspaces</source>
        <translation>已移动的工作区</translation>
    </message>
    <message>
        <source>Not every session was moved</source>
        <translation>并非所有会话都已移动</translation>
    </message>
    <message>
        <source>Say where each folder is now, and its sessions and checkpoints follow. You are asked again whether you trust it.</source>
        <translation>指出每个文件夹现在的位置，其会话和检查点会随之移动。系统会再次询问你是否信任它。</translation>
    </message>
    <message>
        <source>Where is {name} now?</source>
        <translation>{name} 现在在哪里？</translation>
    </message>
</context>
<context>
    <name>NewEntry</name>
    <message>
        <source>A rule is always sent, and a note when it fits. A command or skill runs as /name, with $ARGUMENTS for what follows.</source>
        <translation>规则总会发送，笔记在相关时发送。命令或技能用 /名称 运行，$ARGUMENTS 代表其后的内容。</translation>
    </message>
    <message>
        <source>Command</source>
        <translation>命令</translation>
    </message>
    <message>
        <source>Create</source>
        <translation>创建</translation>
    </message>
    <message>
        <source>Description</source>
        <translation>描述</translation>
    </message>
    <message>
        <source>Kind</source>
        <translation>类型</translation>
    </message>
    <message>
        <source>Name</source>
        <translation>名称</translation>
    </message>
    <message>
        <source>New entry</source>
        <translation>新建条目</translation>
    </message>
    <message>
        <source>Note</source>
        <translation>笔记</translation>
    </message>
    <message>
        <source>Optional</source>
        <translation>可选</translation>
    </message>
    <message>
        <source>Reference</source>
        <translation>参考资料</translation>
    </message>
    <message>
        <source>Rule</source>
        <translation>规则</translation>
    </message>
    <message>
        <source>Scope</source>
        <translation>范围</translation>
    </message>
    <message>
        <source>Skill</source>
        <translation>技能</translation>
    </message>
    <message>
        <source>What it is about, in one line</source>
        <translation>用一行说明它的内容</translation>
    </message>
</context>
<context>
    <name>NotificationList</name>
    <message>
        <source>Clear</source>
        <translation>清除</translation>
    </message>
    <message>
        <source>Notifications</source>
        <translation>通知</translation>
    </message>
    <message>
        <source>Runs that end while you are elsewhere are listed here.</source>
        <translation>在你处理别的事情时结束的运行会列在这里。</translation>
    </message>
    <message>
        <source>Waiting for you</source>
        <translation>等你处理</translation>
    </message>
</context>
<context>
    <name>NumberField</name>
    <message>
        <source>{name} must be a number from {least} up, such as {example}.</source>
        <translation>{name}必须是不小于 {least} 的数字，例如 {example}。</translation>
    </message>
    <message>
        <source>{name} must be a whole number from {least} up.</source>
        <translation>{name}必须是不小于 {least} 的整数。</translation>
    </message>
</context>
<context>
    <name>OptionsCard</name>
    <message>
        <source>A model that does not reason may refuse it.</source>
        <translation>不支持推理的模型可能会拒绝此设置。</translation>
    </message>
    <message>
        <source>Automatic</source>
        <translation>自动</translation>
    </message>
    <message>
        <source>By trust</source>
        <translation>按信任状态</translation>
    </message>
    <message>
        <source>Default</source>
        <translation>默认</translation>
    </message>
    <message>
        <source>For example: Answer briefly. Prefer pytest.</source>
        <translation>例如：回答要简短。优先使用 pytest。</translation>
    </message>
    <message>
        <source>High</source>
        <translation>高</translation>
    </message>
    <message>
        <source>Instructions</source>
        <translation>指令</translation>
    </message>
    <message>
        <source>Low</source>
        <translation>低</translation>
    </message>
    <message>
        <source>Medium</source>
        <translation>中</translation>
    </message>
    <message>
        <source>Mode</source>
        <translation>模式</translation>
    </message>
    <message>
        <source>Output limit</source>
        <translation>输出上限</translation>
    </message>
    <message>
        <source>Reasoning effort</source>
        <translation>推理强度</translation>
    </message>
    <message>
        <source>The most tokens in one reply.</source>
        <translation>单条回复最多的 token 数。</translation>
    </message>
    <message>
        <source>Unless you choose, it is Auto in a trusted workspace, and Ask elsewhere.</source>
        <translation>如未选择，受信任的工作区为“自动”，其他为“询问”。</translation>
    </message>
</context>
<context>
    <name>OptionsDialog</name>
    <message>
        <source>Address</source>
        <translation>地址</translation>
    </message>
    <message>
        <source>By their names. Nothing leaves this computer.</source>
        <translation>按文件名匹配。没有任何内容离开这台电脑。</translation>
    </message>
    <message>
        <source>Distil sessions by itself</source>
        <translation>自动提炼会话</translation>
    </message>
    <message>
        <source>Done</source>
        <translation>完成</translation>
    </message>
    <message>
        <source>Embedding model</source>
        <translation>嵌入模型</translation>
    </message>
    <message>
        <source>Embeddings</source>
        <translation>嵌入</translation>
    </message>
    <message>
        <source>Embeddings failed, so only keywords are used</source>
        <translation>嵌入失败，因此只使用关键词</translation>
    </message>
    <message>
        <source>Every 30 minutes, each active session is sent to its model for personal notes. Those are paid calls.</source>
        <translation>每 30 分钟，将每个活跃会话发给其模型以生成个人笔记。这些调用会计费。</translation>
    </message>
    <message>
        <source>It needs embeddings, and a trusted workspace.</source>
        <translation>需要嵌入，且工作区受信任。</translation>
    </message>
    <message>
        <source>Knowledge options</source>
        <translation>知识选项</translation>
    </message>
    <message>
        <source>Nothing was changed</source>
        <translation>未做任何更改</translation>
    </message>
    <message>
        <source>Off</source>
        <translation>关闭</translation>
    </message>
    <message>
        <source>Suggest files as you type</source>
        <translation>输入时推荐文件</translation>
    </message>
    <message>
        <source>Suggest files by meaning too</source>
        <translation>同时按语义推荐文件</translation>
    </message>
    <message>
        <source>Suggest files by meaning?</source>
        <translation>按语义推荐文件？</translation>
    </message>
    <message>
        <source>They find notes by meaning. Your entries and messages go to that provider, as paid calls.</source>
        <translation>用于按语义查找笔记。你的条目和消息会发给该服务商，并且计费。</translation>
    </message>
    <message>
        <source>Try Again</source>
        <translation>重试</translation>
    </message>
    <message>
        <source>Turn On</source>
        <translation>开启</translation>
    </message>
    <message>
        <source>Whenever you pause in typing, the unsent draft goes to {host}. So do the paths and first {characters} characters of up to {files} files of each trusted workspace, but for hidden and ignored ones, and those whose name suggests a secret. Those are paid calls.</source>
        <translation>每当你暂停输入，未发送的草稿就会发往 {host}。每个受信任工作区中最多 {files} 个文件的路径和前 {characters} 个字符也会发送，但不含隐藏、被忽略以及名称像是密钥的文件。这些调用会计费。</translation>
    </message>
</context>
<context>
    <name>OutputDialog</name>
    <message>
        <source>Output</source>
        <translation>输出</translation>
    </message>
</context>
<context>
    <name>Overview</name>
    <message>
        <source>Instructions</source>
        <translation>指令</translation>
    </message>
    <message>
        <source>It has done well if</source>
        <translation>成功标准</translation>
    </message>
    <message>
        <source>It takes the place of any draft that there is.</source>
        <translation>它会取代现有的草稿。</translation>
    </message>
    <message>
        <source>Make It the Draft</source>
        <translation>设为草稿</translation>
    </message>
    <message>
        <source>Make it the draft</source>
        <translation>设为草稿</translation>
    </message>
    <message>
        <source>Make this revision the draft?</source>
        <translation>将此修订版设为草稿？</translation>
    </message>
    <message>
        <source>None is published yet</source>
        <translation>尚未发布任何修订版</translation>
    </message>
    <message>
        <source>Not said yet</source>
        <translation>尚未填写</translation>
    </message>
    <message>
        <source>Permissions</source>
        <translation>权限</translation>
    </message>
    <message>
        <source>Revision {number}</source>
        <translation>修订版 {number}</translation>
    </message>
    <message>
        <source>Revisions</source>
        <translation>修订版</translation>
    </message>
    <message>
        <source>Show</source>
        <translation>查看</translation>
    </message>
    <message>
        <source>Test and Publish…</source>
        <translation>测试并发布…</translation>
    </message>
    <message>
        <source>The draft is not published</source>
        <translation>草稿尚未发布</translation>
    </message>
    <message>
        <source>Until then, it runs as shown below.</source>
        <translation>在此之前，它按下面的内容运行。</translation>
    </message>
    <message>
        <source>What it hands back</source>
        <translation>交付内容</translation>
    </message>
    <message>
        <source>What it is for</source>
        <translation>用途</translation>
    </message>
</context>
<context>
    <name>Palette</name>
    <message>
        <source>Command palette</source>
        <translation>命令面板</translation>
    </message>
    <message>
        <source>Commands and sessions</source>
        <translation>命令和会话</translation>
    </message>
    <message>
        <source>Nothing matches.</source>
        <translation>没有匹配项。</translation>
    </message>
    <message>
        <source>Type a command or a session…</source>
        <translation>输入命令或会话名称…</translation>
    </message>
</context>
<context>
    <name>PictureDialog</name>
    <message>
        <source>Image</source>
        <translation>图片</translation>
    </message>
    <message>
        <source>Loading…</source>
        <translation>正在加载…</translation>
    </message>
    <message>
        <source>This image cannot be shown.</source>
        <translation>无法显示此图片。</translation>
    </message>
</context>
<context>
    <name>PictureWidget</name>
    <message>
        <source>Open the image</source>
        <translation>打开图片</translation>
    </message>
</context>
<context>
    <name>Placeholder</name>
    <message>
        <source>A new session in {folder}</source>
        <translation>{folder} 中的新会话</translation>
    </message>
    <message>
        <source>Connect a model to get replies. What you write is saved either way.</source>
        <translation>连接模型后即可获得回复。无论是否连接，你写的内容都会保存。</translation>
    </message>
    <message>
        <source>Connect a model…</source>
        <translation>连接模型…</translation>
    </message>
    <message>
        <source>Loading…</source>
        <translation>正在加载…</translation>
    </message>
    <message>
        <source>No messages can be shown</source>
        <translation>没有可显示的消息</translation>
    </message>
    <message>
        <source>Use Claude Code or Codex…</source>
        <translation>使用 Claude Code 或 Codex…</translation>
    </message>
    <message>
        <source>Your message is saved to disk before it is sent.</source>
        <translation>你的消息会先保存到磁盘，然后才发送。</translation>
    </message>
</context>
<context>
    <name>PlanStrip</name>
    <message>
        <source>Approve and Run</source>
        <translation>批准并执行</translation>
    </message>
    <message>
        <source>Ready to carry out this plan?</source>
        <translation>要执行这个计划吗？</translation>
    </message>
    <message>
        <source>The mode becomes Accept edits. To change the plan, write below.</source>
        <translation>模式将变为“接受编辑”。如需修改计划，请在下方输入。</translation>
    </message>
</context>
<context>
    <name>Preview</name>
    <message>
        <source>1 transcript</source>
        <translation>1 份记录</translation>
    </message>
    <message>
        <source>Workspaces to import</source>
        <translation>要导入的工作区</translation>
    </message>
    <message>
        <source>{count} transcripts</source>
        <translation>{count} 份记录</translation>
    </message>
</context>
<context>
    <name>PricesDialog</name>
    <message>
        <source>As input</source>
        <translation>同输入</translation>
    </message>
    <message>
        <source>Cache read</source>
        <translation>缓存读取</translation>
    </message>
    <message>
        <source>Cache write</source>
        <translation>缓存写入</translation>
    </message>
    <message>
        <source>Calls of over {count} input tokens cost more. Your own prices hold at any size.</source>
        <translation>输入超过 {count} 个 token 的调用价格更高。你设定的价格不分长短。</translation>
    </message>
    <message>
        <source>Enter a price for input and for output. Free is 0.</source>
        <translation>请填写输入和输出的价格。免费则填 0。</translation>
    </message>
    <message>
        <source>Input</source>
        <translation>输入</translation>
    </message>
    <message>
        <source>Model</source>
        <translation>模型</translation>
    </message>
    <message>
        <source>No price is known, so the cost of this model is UNKNOWN.</source>
        <translation>没有已知价格，因此此模型的费用未知。</translation>
    </message>
    <message>
        <source>Output</source>
        <translation>输出</translation>
    </message>
    <message>
        <source>Prices</source>
        <translation>价格</translation>
    </message>
    <message>
        <source>Prices in dollars per million tokens</source>
        <translation>价格（美元／每百万 token）</translation>
    </message>
    <message>
        <source>Remove My Prices</source>
        <translation>移除我的价格</translation>
    </message>
    <message>
        <source>Save</source>
        <translation>保存</translation>
    </message>
    <message>
        <source>Source: {source}.</source>
        <translation>来源：{source}。</translation>
    </message>
    <message>
        <source>UNKNOWN</source>
        <translation>未知</translation>
    </message>
    <message>
        <source>Use for earlier calls too</source>
        <translation>也用于之前的调用</translation>
    </message>
</context>
<context>
    <name>PromptHistory</name>
    <message>
        <source>There is no turn to take back.</source>
        <translation>没有可撤回的轮次。</translation>
    </message>
</context>
<context>
    <name>ProvidersTab</name>
    <message>
        <source>A subscription login of kxen&apos;s. It is kept, and not used here.</source>
        <translation>kxen 的订阅登录。它会保留，但这里不使用。</translation>
    </message>
    <message>
        <source>API key saved</source>
        <translation>已保存 API 密钥</translation>
    </message>
    <message>
        <source>Accounts</source>
        <translation>账户</translation>
    </message>
    <message>
        <source>Add an API key, or a server that runs on this computer.</source>
        <translation>添加 API 密钥，或在这台电脑上运行的服务器。</translation>
    </message>
    <message>
        <source>Add…</source>
        <translation>添加…</translation>
    </message>
    <message>
        <source>Any key of it is erased from this computer. Sessions that used it stay, and need another model.</source>
        <translation>它的密钥会从这台电脑上清除。用过它的会话会保留，但需要另选模型。</translation>
    </message>
    <message>
        <source>Copied to the {provider} account “{account}”. Revoking removes the copy.</source>
        <translation>已复制到 {provider} 账户“{account}”。撤销会移除该副本。</translation>
    </message>
    <message>
        <source>Its key is erased. What used it is then billed to the account “{account}”.</source>
        <translation>它的密钥会被清除。原先使用它的调用此后将计入账户“{account}”。</translation>
    </message>
    <message>
        <source>Keys found on this computer</source>
        <translation>在这台电脑上发现的密钥</translation>
    </message>
    <message>
        <source>May hold a key for {provider}.</source>
        <translation>可能含有 {provider} 的密钥。</translation>
    </message>
    <message>
        <source>No key</source>
        <translation>无密钥</translation>
    </message>
    <message>
        <source>No model is connected</source>
        <translation>尚未连接模型</translation>
    </message>
    <message>
        <source>None was found</source>
        <translation>未发现</translation>
    </message>
    <message>
        <source>Only their names have been looked at. None is read before you say yes.</source>
        <translation>目前只查看了它们的名称。在你同意之前不会读取任何内容。</translation>
    </message>
    <message>
        <source>Remove</source>
        <translation>移除</translation>
    </message>
    <message>
        <source>Remove {name}?</source>
        <translation>移除 {name}？</translation>
    </message>
    <message>
        <source>Remove…</source>
        <translation>移除…</translation>
    </message>
    <message>
        <source>Revoke</source>
        <translation>撤销</translation>
    </message>
    <message>
        <source>Test or Edit…</source>
        <translation>测试或编辑…</translation>
    </message>
    <message>
        <source>That tool&apos;s subscription login cannot be used here. Add an API key instead.</source>
        <translation>该工具的订阅登录不能在这里使用。请改为添加 API 密钥。</translation>
    </message>
    <message>
        <source>Use…</source>
        <translation>使用…</translation>
    </message>
    <message>
        <source>You said no.</source>
        <translation>你已拒绝。</translation>
    </message>
    <message>
        <source>hidden from kxen</source>
        <translation>对 kxen 隐藏</translation>
    </message>
</context>
<context>
    <name>PublishDialog</name>
    <message>
        <source>Close</source>
        <translation>关闭</translation>
    </message>
    <message>
        <source>Grant and Test</source>
        <translation>授权并测试</translation>
    </message>
    <message>
        <source>Judge the test</source>
        <translation>评判测试</translation>
    </message>
    <message>
        <source>Publish</source>
        <translation>发布</translation>
    </message>
    <message>
        <source>Review its permissions</source>
        <translation>审阅它的权限</translation>
    </message>
    <message>
        <source>Test Again…</source>
        <translation>再次测试…</translation>
    </message>
    <message>
        <source>Test and publish</source>
        <translation>测试并发布</translation>
    </message>
    <message>
        <source>The test is a real run with these permissions, and is paid for.</source>
        <translation>测试是带着这些权限的真实运行，会产生费用。</translation>
    </message>
    <message>
        <source>The test&apos;s input</source>
        <translation>测试的输入</translation>
    </message>
    <message>
        <source>Tick what the result meets:</source>
        <translation>勾选结果满足的标准：</translation>
    </message>
    <message>
        <source>What to ask of it in the test</source>
        <translation>测试时要它做什么</translation>
    </message>
</context>
<context>
    <name>QuestionCard</name>
    <message>
        <source>Answer</source>
        <translation>回答</translation>
    </message>
    <message>
        <source>Go on</source>
        <translation>继续</translation>
    </message>
    <message>
        <source>Or answer in your own words…</source>
        <translation>或用你自己的话回答…</translation>
    </message>
    <message>
        <source>Stop the turn</source>
        <translation>停止本轮</translation>
    </message>
    <message>
        <source>Your answer</source>
        <translation>你的回答</translation>
    </message>
    <message>
        <source>{asker} asks: {question}</source>
        <translation>{asker} 询问：{question}</translation>
    </message>
</context>
<context>
    <name>QueuePanel</name>
    <message>
        <source>1 message waiting</source>
        <translation>1 条消息等待中</translation>
    </message>
    <message>
        <source>A waiting message was removed.</source>
        <translation>已移除一条等待中的消息。</translation>
    </message>
    <message>
        <source>Edit a waiting message</source>
        <translation>编辑等待中的消息</translation>
    </message>
    <message>
        <source>It keeps its place and its attachments.</source>
        <translation>它的位置和附件保持不变。</translation>
    </message>
    <message>
        <source>Paused until you resume</source>
        <translation>已暂停，等你继续</translation>
    </message>
    <message>
        <source>Resume</source>
        <translation>继续</translation>
    </message>
    <message>
        <source>Save</source>
        <translation>保存</translation>
    </message>
    <message>
        <source>Sent when the reply ends</source>
        <translation>回复结束后发送</translation>
    </message>
    <message>
        <source>Some go at the next step, the rest when the reply ends</source>
        <translation>部分在下一步发送，其余在回复结束后发送</translation>
    </message>
    <message>
        <source>The model gets it at its next step</source>
        <translation>模型将在下一步收到</translation>
    </message>
    <message>
        <source>Undo</source>
        <translation>撤销</translation>
    </message>
    <message>
        <source>{count} messages waiting</source>
        <translation>{count} 条消息等待中</translation>
    </message>
</context>
<context>
    <name>QueueRow</name>
    <message>
        <source>(no text)</source>
        <translation>（无文字）</translation>
    </message>
    <message>
        <source>Edit</source>
        <translation>编辑</translation>
    </message>
    <message>
        <source>Move down</source>
        <translation>下移</translation>
    </message>
    <message>
        <source>Move up</source>
        <translation>上移</translation>
    </message>
    <message>
        <source>Remove</source>
        <translation>移除</translation>
    </message>
    <message>
        <source>{count} attached</source>
        <translation>{count} 个附件</translation>
    </message>
</context>
<context>
    <name>Ranking</name>
    <message>
        <source>A deleted session</source>
        <translation>已删除的会话</translation>
    </message>
    <message>
        <source>Bots</source>
        <translation>机器人</translation>
    </message>
    <message>
        <source>Connection tests</source>
        <translation>连接测试</translation>
    </message>
    <message>
        <source>Deleted sessions and the app itself</source>
        <translation>已删除的会话和应用自身</translation>
    </message>
    <message>
        <source>Embeddings</source>
        <translation>嵌入</translation>
    </message>
    <message>
        <source>Lost when the totals were damaged</source>
        <translation>总计损坏时丢失的用量</translation>
    </message>
    <message>
        <source>Model UNKNOWN (spent in kxen)</source>
        <translation>模型未知（在 kxen 中产生）</translation>
    </message>
    <message>
        <source>Models</source>
        <translation>模型</translation>
    </message>
    <message>
        <source>Most spent, all time</source>
        <translation>累计用量排行</translation>
    </message>
    <message>
        <source>Nothing yet.</source>
        <translation>暂无。</translation>
    </message>
    <message>
        <source>Outside any session: {what}</source>
        <translation>会话之外：{what}</translation>
    </message>
    <message>
        <source>Programs</source>
        <translation>程序</translation>
    </message>
    <message>
        <source>Rank by</source>
        <translation>排行依据</translation>
    </message>
    <message>
        <source>Ranking</source>
        <translation>排行</translation>
    </message>
    <message>
        <source>Sessions</source>
        <translation>会话</translation>
    </message>
    <message>
        <source>UNKNOWN</source>
        <translation>未知</translation>
    </message>
    <message>
        <source>Workspaces</source>
        <translation>工作区</translation>
    </message>
    <message>
        <source>{name} (imported)</source>
        <translation>{name}（已导入）</translation>
    </message>
</context>
<context>
    <name>ReadOnlyBar</name>
    <message>
        <source>The data folder is read-only</source>
        <translation>数据文件夹是只读的</translation>
    </message>
    <message>
        <source>You can read, search and export what is in {folder}, but not send or change anything.</source>
        <translation>你可以阅读、搜索和导出 {folder} 中的内容，但不能发送或更改任何内容。</translation>
    </message>
</context>
<context>
    <name>RecentlyDeletedDialog</name>
    <message>
        <source>Damaged session</source>
        <translation>损坏的会话</translation>
    </message>
    <message>
        <source>No deleted sessions.</source>
        <translation>没有已删除的会话。</translation>
    </message>
    <message>
        <source>Spent by all deleted sessions: {total}</source>
        <translation>所有已删除会话的用量：{total}</translation>
    </message>
    <message>
        <source>The trash cannot be read on this system. Put a session back with your file manager and it reappears by itself, or restore it from its .kxen-session folder.</source>
        <translation>在此系统上无法读取回收站。用文件管理器还原会话后它会自动重新出现，也可以从其 .kxen-session 文件夹恢复。</translation>
    </message>
</context>
<context>
    <name>RecoveryBanner</name>
    <message>
        <source>Details</source>
        <translation>详情</translation>
    </message>
</context>
<context>
    <name>RecoveryPage</name>
    <message>
        <source>Cancel</source>
        <translation>取消</translation>
    </message>
    <message>
        <source>Check Everything</source>
        <translation>全面检查</translation>
    </message>
    <message>
        <source>Check Everything reads every byte of every session.</source>
        <translation>“全面检查”会读取每个会话的每个字节。</translation>
    </message>
    <message>
        <source>Checking…</source>
        <translation>正在检查…</translation>
    </message>
    <message>
        <source>Every byte of every session has been read.</source>
        <translation>已读取每个会话的每个字节。</translation>
    </message>
    <message>
        <source>Export Diagnostics…</source>
        <translation>导出诊断信息…</translation>
    </message>
    <message>
        <source>Export diagnostics</source>
        <translation>导出诊断信息</translation>
    </message>
    <message>
        <source>It holds no keys and no message text.</source>
        <translation>其中不含密钥和消息内容。</translation>
    </message>
    <message>
        <source>Kept copies</source>
        <translation>保留的副本</translation>
    </message>
    <message>
        <source>Looking…</source>
        <translation>正在查看…</translation>
    </message>
    <message>
        <source>None is ever removed unless you ask.</source>
        <translation>除非你要求，否则不会移除任何副本。</translation>
    </message>
    <message>
        <source>Recovery</source>
        <translation>恢复中心</translation>
    </message>
    <message>
        <source>Sessions checked</source>
        <translation>已检查的会话</translation>
    </message>
    <message>
        <source>Show more</source>
        <translation>显示更多</translation>
    </message>
    <message>
        <source>The check did not finish, so the rest is UNKNOWN.</source>
        <translation>检查没有完成，其余部分的情况未知。</translation>
    </message>
    <message>
        <source>{done} of {total} sessions</source>
        <translation>{done}/{total} 个会话</translation>
    </message>
</context>
<context>
    <name>RestoreDialog</name>
    <message>
        <source>Add the personal knowledge that is missing</source>
        <translation>添加缺失的个人知识</translation>
    </message>
    <message>
        <source>Backups hold no keys or sign-ins, so you will enter those again.</source>
        <translation>备份不含密钥或登录信息，因此需要重新输入。</translation>
    </message>
    <message>
        <source>Choose a folder, or type its whole path</source>
        <translation>选择文件夹，或输入完整路径</translation>
    </message>
    <message>
        <source>Choose an empty folder</source>
        <translation>选择一个空文件夹</translation>
    </message>
    <message>
        <source>Choose…</source>
        <translation>选择…</translation>
    </message>
    <message>
        <source>Folder</source>
        <translation>文件夹</translation>
    </message>
    <message>
        <source>Not restored</source>
        <translation>未恢复</translation>
    </message>
    <message>
        <source>Open it with:
kxen-desktop --data-dir &quot;{folder}&quot;</source>
        <translation>用以下命令打开：
kxen-desktop --data-dir &quot;{folder}&quot;</translation>
    </message>
    <message>
        <source>Put it in an empty folder</source>
        <translation>放入一个空文件夹</translation>
    </message>
    <message>
        <source>Restore</source>
        <translation>恢复</translation>
    </message>
    <message>
        <source>Restore everything</source>
        <translation>恢复全部</translation>
    </message>
    <message>
        <source>Restore the Rest</source>
        <translation>恢复其余内容</translation>
    </message>
    <message>
        <source>Restoring…</source>
        <translation>正在恢复…</translation>
    </message>
    <message>
        <source>Some of your knowledge files differ from the backup&apos;s, and stay as they are. The backup&apos;s are in the restored folder, under {folder}.</source>
        <translation>你的部分知识文件与备份中的不同，它们保持不变。备份中的文件在恢复后的文件夹的 {folder} 下。</translation>
    </message>
    <message>
        <source>The backup is restored</source>
        <translation>备份已恢复</translation>
    </message>
    <message>
        <source>The backup of {time} has {sessions}. Nothing is overwritten.</source>
        <translation>{time} 的备份含有 {sessions}。不会覆盖任何内容。</translation>
    </message>
    <message>
        <source>The window opens again with it, and anything that is running is stopped. The present data folder is kept beside it, under another name.</source>
        <translation>窗口将用它重新打开，正在运行的任务都会停止。当前数据文件夹会改名后保留在旁边。</translation>
    </message>
    <message>
        <source>Use it as my data</source>
        <translation>用作我的数据</translation>
    </message>
</context>
<context>
    <name>RetryStrip</name>
    <message>
        <source>Retry Now</source>
        <translation>立即重试</translation>
    </message>
    <message>
        <source>Retrying in {seconds} s ({number} of {most})</source>
        <translation>{seconds} 秒后重试（第 {number} 次，共 {most} 次）</translation>
    </message>
    <message>
        <source>Stop</source>
        <translation>停止</translation>
    </message>
    <message>
        <source>Waiting for the connection. Retrying in {seconds} s</source>
        <translation>正在等待连接。{seconds} 秒后重试</translation>
    </message>
</context>
<context>
    <name>ReviewView</name>
    <message>
        <source>Comment on This Line</source>
        <translation>评论这一行</translation>
    </message>
    <message>
        <source>Keep This Hunk</source>
        <translation>保留此片段</translation>
    </message>
    <message>
        <source>Open the File Here</source>
        <translation>在此处打开文件</translation>
    </message>
    <message>
        <source>Revert This Hunk</source>
        <translation>还原此片段</translation>
    </message>
</context>
<context>
    <name>RewindDialog</name>
    <message>
        <source>Cancel</source>
        <translation>取消</translation>
    </message>
    <message>
        <source>Comparing…</source>
        <translation>正在比较…</translation>
    </message>
    <message>
        <source>Later messages, {count} in all, move to a branch. This one stays, and is answered again only if you ask.</source>
        <translation>之后的消息（共 {count} 条）将移到一个分支。这条消息会保留，只有你要求时才会再次回答。</translation>
    </message>
    <message>
        <source>No file has changed since.</source>
        <translation>此后没有文件发生更改。</translation>
    </message>
    <message>
        <source>No message follows it.</source>
        <translation>其后没有消息。</translation>
    </message>
    <message>
        <source>Rewind</source>
        <translation>回退</translation>
    </message>
    <message>
        <source>Rewind to this message</source>
        <translation>回退到这条消息</translation>
    </message>
    <message>
        <source>The conversation</source>
        <translation>对话</translation>
    </message>
    <message>
        <source>The files</source>
        <translation>文件</translation>
    </message>
    <message>
        <source>The present state is saved first, so this can be undone.</source>
        <translation>当前状态会先保存，因此可以撤销。</translation>
    </message>
    <message>
        <source>The ticked files go back to how they were at the start of that turn.</source>
        <translation>勾选的文件会恢复到该轮开始时的状态。</translation>
    </message>
</context>
<context>
    <name>RichText</name>
    <message>
        <source>Copy formula</source>
        <translation>复制公式</translation>
    </message>
    <message>
        <source>Copy link</source>
        <translation>复制链接</translation>
    </message>
    <message>
        <source>Copy selection</source>
        <translation>复制所选内容</translation>
    </message>
</context>
<context>
    <name>RoutinesTab</name>
    <message>
        <source>Done</source>
        <translation>完成</translation>
    </message>
    <message>
        <source>Edit</source>
        <translation>编辑</translation>
    </message>
    <message>
        <source>It is not due again.</source>
        <translation>不会再次到期。</translation>
    </message>
    <message>
        <source>Next: {times}</source>
        <translation>接下来：{times}</translation>
    </message>
    <message>
        <source>Next: {times} (your local time)</source>
        <translation>下次：{times}（你的本地时间）</translation>
    </message>
    <message>
        <source>Pause</source>
        <translation>暂停</translation>
    </message>
    <message>
        <source>Paused</source>
        <translation>已暂停</translation>
    </message>
    <message>
        <source>Remove</source>
        <translation>移除</translation>
    </message>
    <message>
        <source>Remove this routine?</source>
        <translation>移除这个例行任务？</translation>
    </message>
    <message>
        <source>Resume</source>
        <translation>继续</translation>
    </message>
    <message>
        <source>Run it now</source>
        <translation>立即运行</translation>
    </message>
    <message>
        <source>Skipped</source>
        <translation>已跳过</translation>
    </message>
    <message>
        <source>Started</source>
        <translation>已开始</translation>
    </message>
    <message>
        <source>Waits for your yes</source>
        <translation>等待你确认</translation>
    </message>
</context>
<context>
    <name>RuleDialog</name>
    <message>
        <source>Allow</source>
        <translation>允许</translation>
    </message>
    <message>
        <source>Always allow</source>
        <translation>始终允许</translation>
    </message>
    <message>
        <source>Commands that begin with</source>
        <translation>以此开头的命令</translation>
    </message>
    <message>
        <source>Fewer words allow more. A command that chains others always asks.</source>
        <translation>词越少，允许的范围越大。串联多条命令的命令始终会询问。</translation>
    </message>
    <message>
        <source>In every session of this workspace</source>
        <translation>用于该工作区的所有会话</translation>
    </message>
    <message>
        <source>The rule must be the first words of this command.</source>
        <translation>规则必须是这条命令开头的几个词。</translation>
    </message>
</context>
<context>
    <name>RunView</name>
    <message>
        <source>Allow Once</source>
        <translation>允许一次</translation>
    </message>
    <message>
        <source>Allow this? {call}</source>
        <translation>允许吗？{call}</translation>
    </message>
    <message>
        <source>Cancel the Run</source>
        <translation>取消运行</translation>
    </message>
    <message>
        <source>Deny</source>
        <translation>拒绝</translation>
    </message>
    <message>
        <source>Denying ends the run.</source>
        <translation>拒绝会结束这次运行。</translation>
    </message>
    <message>
        <source>It is never tried again by itself. Check what it did, then start a new run.</source>
        <translation>它绝不会自行重试。请检查它做了什么，再开始新的运行。</translation>
    </message>
    <message>
        <source>Resume</source>
        <translation>继续</translation>
    </message>
    <message>
        <source>Revision {number}</source>
        <translation>修订版 {number}</translation>
    </message>
    <message>
        <source>The outcome of a tool call is UNKNOWN</source>
        <translation>有一次工具调用的结果未知</translation>
    </message>
    <message>
        <source>This run cannot be read. Recovery says why.</source>
        <translation>无法读取这次运行。原因见恢复中心。</translation>
    </message>
    <message>
        <source>What is to be approved</source>
        <translation>待批准的内容</translation>
    </message>
    <message>
        <source>Your answer…</source>
        <translation>你的回答…</translation>
    </message>
</context>
<context>
    <name>RunWatch</name>
    <message>
        <source>Reply broke off: {title}</source>
        <translation>回复中断：{title}</translation>
    </message>
    <message>
        <source>Reply finished: {title}</source>
        <translation>回复完成：{title}</translation>
    </message>
    <message>
        <source>Waiting for your approval: {title}</source>
        <translation>等待你的批准：{title}</translation>
    </message>
</context>
<context>
    <name>Schedule</name>
    <message>
        <source>Cron expression</source>
        <translation>Cron 表达式</translation>
    </message>
    <message>
        <source>Custom</source>
        <translation>自定义</translation>
    </message>
    <message>
        <source>Edit the schedule</source>
        <translation>编辑定时任务</translation>
    </message>
    <message>
        <source>Every Monday</source>
        <translation>每周一</translation>
    </message>
    <message>
        <source>Every day</source>
        <translation>每天</translation>
    </message>
    <message>
        <source>Every day at {time}</source>
        <translation>每天 {time}</translation>
    </message>
    <message>
        <source>Every hour</source>
        <translation>每小时</translation>
    </message>
    <message>
        <source>Every month</source>
        <translation>每月</translation>
    </message>
    <message>
        <source>Every {count} minutes</source>
        <translation>每 {count} 分钟</translation>
    </message>
    <message>
        <source>For example: Run the tests, and tell me what fails.</source>
        <translation>例如：运行测试，告诉我哪些失败。</translation>
    </message>
    <message>
        <source>New schedule</source>
        <translation>新建定时任务</translation>
    </message>
    <message>
        <source>Next: {times}</source>
        <translation>接下来：{times}</translation>
    </message>
    <message>
        <source>On day {day} of each month at {time}</source>
        <translation>每月 {day} 日 {time}</translation>
    </message>
    <message>
        <source>On weekdays</source>
        <translation>工作日</translation>
    </message>
    <message>
        <source>Only once</source>
        <translation>仅一次</translation>
    </message>
    <message>
        <source>Save</source>
        <translation>保存</translation>
    </message>
    <message>
        <source>Session</source>
        <translation>会话</translation>
    </message>
    <message>
        <source>That time never comes again.</source>
        <translation>这个时间不会再到来。</translation>
    </message>
    <message>
        <source>The day and the weekday are saved as two entries.</source>
        <translation>日期和星期将保存为两个条目。</translation>
    </message>
    <message>
        <source>The text is sent to the session as a message of yours.</source>
        <translation>这段文字会作为你的消息发送到该会话。</translation>
    </message>
    <message>
        <source>Time of day</source>
        <translation>时刻</translation>
    </message>
    <message>
        <source>When</source>
        <translation>时间</translation>
    </message>
    <message>
        <source>{days} at {time}</source>
        <translation>{days} {time}</translation>
    </message>
    <message>
        <source>{when}, only: {days}</source>
        <translation>{when}，仅限：{days}</translation>
    </message>
</context>
<context>
    <name>SchedulesPage</name>
    <message>
        <source>Answered</source>
        <translation>已回复</translation>
    </message>
    <message>
        <source>Each run is a paid call. Those that are overdue run at once.</source>
        <translation>每次运行都是付费调用。已到期的会立即运行。</translation>
    </message>
    <message>
        <source>Edit</source>
        <translation>编辑</translation>
    </message>
    <message>
        <source>Failed</source>
        <translation>失败</translation>
    </message>
    <message>
        <source>Have a session do something every morning.</source>
        <translation>让会话每天早上做点事。</translation>
    </message>
    <message>
        <source>Its session is gone</source>
        <translation>其会话已不存在</translation>
    </message>
    <message>
        <source>Keep running in the tray when the window is closed</source>
        <translation>关闭窗口后继续在托盘中运行</translation>
    </message>
    <message>
        <source>Let Them Run</source>
        <translation>允许运行</translation>
    </message>
    <message>
        <source>Loading…</source>
        <translation>正在加载…</translation>
    </message>
    <message>
        <source>New…</source>
        <translation>新建…</translation>
    </message>
    <message>
        <source>Next: {times}</source>
        <translation>接下来：{times}</translation>
    </message>
    <message>
        <source>Nothing is scheduled</source>
        <translation>没有定时任务</translation>
    </message>
    <message>
        <source>Once</source>
        <translation>一次</translation>
    </message>
    <message>
        <source>Open the session</source>
        <translation>打开会话</translation>
    </message>
    <message>
        <source>Pause</source>
        <translation>暂停</translation>
    </message>
    <message>
        <source>Paused</source>
        <translation>已暂停</translation>
    </message>
    <message>
        <source>Remove</source>
        <translation>移除</translation>
    </message>
    <message>
        <source>Remove this schedule?</source>
        <translation>移除此定时任务？</translation>
    </message>
    <message>
        <source>Resume</source>
        <translation>继续</translation>
    </message>
    <message>
        <source>Schedules</source>
        <translation>定时任务</translation>
    </message>
    <message>
        <source>Schedules run only while the app is open. Times that are missed become one run. Approvals still apply.</source>
        <translation>定时任务只在应用打开时运行。错过的多次会合并为一次。审批照常生效。</translation>
    </message>
    <message>
        <source>Schedules that were made elsewhere wait for your yes</source>
        <translation>在别处创建的定时任务等待你确认</translation>
    </message>
    <message>
        <source>The schedules cannot be read</source>
        <translation>无法读取定时任务</translation>
    </message>
    <message>
        <source>This desktop has no tray.</source>
        <translation>此桌面没有托盘。</translation>
    </message>
    <message>
        <source>Waits for your yes</source>
        <translation>等待你确认</translation>
    </message>
</context>
<context>
    <name>SearchPage</name>
    <message>
        <source>All workspaces</source>
        <translation>所有工作区</translation>
    </message>
    <message>
        <source>Any text is found as you type it, in any case.</source>
        <translation>输入即可搜索任意文本，不区分大小写。</translation>
    </message>
    <message>
        <source>Any time</source>
        <translation>任何时间</translation>
    </message>
    <message>
        <source>Anyone</source>
        <translation>任何人</translation>
    </message>
    <message>
        <source>Indexing</source>
        <translation>正在建立索引</translation>
    </message>
    <message>
        <source>Last {count} days</source>
        <translation>最近 {count} 天</translation>
    </message>
    <message>
        <source>Nothing matches.</source>
        <translation>没有匹配项。</translation>
    </message>
    <message>
        <source>Over a year ago</source>
        <translation>一年以前</translation>
    </message>
    <message>
        <source>Results</source>
        <translation>结果</translation>
    </message>
    <message>
        <source>Search</source>
        <translation>搜索</translation>
    </message>
    <message>
        <source>Search messages, titles and tool calls</source>
        <translation>搜索消息、标题和工具调用</translation>
    </message>
    <message>
        <source>Still indexing, so some may be missing</source>
        <translation>仍在建立索引，结果可能不全</translation>
    </message>
    <message>
        <source>The model</source>
        <translation>模型</translation>
    </message>
    <message>
        <source>Today</source>
        <translation>今天</translation>
    </message>
    <message>
        <source>When</source>
        <translation>时间</translation>
    </message>
    <message>
        <source>Written by</source>
        <translation>作者</translation>
    </message>
    <message>
        <source>You</source>
        <translation>你</translation>
    </message>
</context>
<context>
    <name>SentDialog</name>
    <message>
        <source>As it was then, beside the conversation and your instructions.</source>
        <translation>按当时的内容显示，不含对话和你的指令。</translation>
    </message>
    <message>
        <source>Its text</source>
        <translation>正文</translation>
    </message>
    <message>
        <source>Knowledge sent with this turn</source>
        <translation>本轮发送的知识</translation>
    </message>
    <message>
        <source>None is recorded for this turn.</source>
        <translation>本轮没有记录。</translation>
    </message>
    <message>
        <source>always sent</source>
        <translation>总是发送</translation>
    </message>
    <message>
        <source>for a file in play</source>
        <translation>因涉及的文件</translation>
    </message>
    <message>
        <source>matched the message</source>
        <translation>与消息匹配</translation>
    </message>
    <message>
        <source>only named, to be loaded</source>
        <translation>仅列出名称，按需加载</translation>
    </message>
    <message>
        <source>you asked for it</source>
        <translation>由你调用</translation>
    </message>
</context>
<context>
    <name>ServerDialog</name>
    <message>
        <source>All its tools</source>
        <translation>所有工具</translation>
    </message>
    <message>
        <source>Allow</source>
        <translation>允许</translation>
    </message>
    <message>
        <source>Ask</source>
        <translation>询问</translation>
    </message>
    <message>
        <source>Close</source>
        <translation>关闭</translation>
    </message>
    <message>
        <source>Deny</source>
        <translation>拒绝</translation>
    </message>
    <message>
        <source>Edit…</source>
        <translation>编辑…</translation>
    </message>
    <message>
        <source>Error output</source>
        <translation>错误输出</translation>
    </message>
    <message>
        <source>It has printed nothing.</source>
        <translation>它没有任何输出。</translation>
    </message>
    <message>
        <source>It is stopped, and its secrets and sign-in are erased from this computer.</source>
        <translation>它将被停止，其密钥和登录信息将从这台电脑上抹除。</translation>
    </message>
    <message>
        <source>Remove</source>
        <translation>移除</translation>
    </message>
    <message>
        <source>Remove {name}?</source>
        <translation>移除 {name}？</translation>
    </message>
    <message>
        <source>Remove…</source>
        <translation>移除…</translation>
    </message>
    <message>
        <source>Revoke</source>
        <translation>撤销</translation>
    </message>
    <message>
        <source>Sign Out</source>
        <translation>退出登录</translation>
    </message>
    <message>
        <source>Start the server to see its tools.</source>
        <translation>启动服务器即可查看其工具。</translation>
    </message>
    <message>
        <source>Tools</source>
        <translation>工具</translation>
    </message>
    <message>
        <source>Unless a tool has its own setting.</source>
        <translation>除非某个工具有自己的设置。</translation>
    </message>
    <message>
        <source>View</source>
        <translation>视图</translation>
    </message>
</context>
<context>
    <name>SessionBin</name>
    <message>
        <source>A reply is still being written</source>
        <translation>仍有回复正在生成</translation>
    </message>
    <message>
        <source>Another version of this session is here</source>
        <translation>这里已有此会话的另一个版本</translation>
    </message>
    <message>
        <source>Choose a .kxen-session folder</source>
        <translation>选择 .kxen-session 文件夹</translation>
    </message>
    <message>
        <source>Deleting stops it. What has arrived goes to the trash with the session.</source>
        <translation>删除会停止它。已收到的内容将随会话一起移到回收站。</translation>
    </message>
    <message>
        <source>Open as a New Session</source>
        <translation>作为新会话打开</translation>
    </message>
    <message>
        <source>Stop and Delete</source>
        <translation>停止并删除</translation>
    </message>
    <message>
        <source>That one stays as it is. The folder&apos;s messages can go into a new session.</source>
        <translation>现有版本保持不变。文件夹中的消息可以放入一个新会话。</translation>
    </message>
    <message>
        <source>Undo</source>
        <translation>撤销</translation>
    </message>
    <message>
        <source>“{title}” is in the trash.</source>
        <translation>“{title}”已移到回收站。</translation>
    </message>
</context>
<context>
    <name>SessionCommands</name>
    <message>
        <source>Damaged session</source>
        <translation>损坏的会话</translation>
    </message>
</context>
<context>
    <name>SessionDelegate</name>
    <message>
        <source>Session title</source>
        <translation>会话标题</translation>
    </message>
</context>
<context>
    <name>SessionListModel</name>
    <message>
        <source>Archived</source>
        <translation>已归档</translation>
    </message>
    <message>
        <source>Damaged</source>
        <translation>已损坏</translation>
    </message>
    <message>
        <source>Damaged session {id}</source>
        <translation>损坏的会话 {id}</translation>
    </message>
    <message>
        <source>Running</source>
        <translation>运行中</translation>
    </message>
</context>
<context>
    <name>SessionMarks</name>
    <message>
        <source>Asks you</source>
        <translation>何时询问你</translation>
    </message>
    <message>
        <source>Bots</source>
        <translation>机器人</translation>
    </message>
    <message>
        <source>Broke off</source>
        <translation>已中断</translation>
    </message>
    <message>
        <source>Finished</source>
        <translation>已结束</translation>
    </message>
    <message>
        <source>Messages wait</source>
        <translation>有消息在等待</translation>
    </message>
    <message>
        <source>Needs repair</source>
        <translation>需要修复</translation>
    </message>
    <message>
        <source>Recovery</source>
        <translation>恢复中心</translation>
    </message>
    <message>
        <source>Schedules</source>
        <translation>定时任务</translation>
    </message>
</context>
<context>
    <name>SessionOptionsDialog</name>
    <message>
        <source>Done</source>
        <translation>完成</translation>
    </message>
    <message>
        <source>Options for this session</source>
        <translation>此会话的选项</translation>
    </message>
    <message>
        <source>They follow the instructions in Settings.</source>
        <translation>它们接在设置中的指令之后。</translation>
    </message>
</context>
<context>
    <name>SessionTree</name>
    <message>
        <source>Sessions</source>
        <translation>会话</translation>
    </message>
</context>
<context>
    <name>SettingsPage</name>
    <message>
        <source>Agents</source>
        <translation>智能体</translation>
    </message>
    <message>
        <source>General</source>
        <translation>通用</translation>
    </message>
    <message>
        <source>Limits</source>
        <translation>限额</translation>
    </message>
    <message>
        <source>Models</source>
        <translation>模型</translation>
    </message>
    <message>
        <source>Nothing was changed</source>
        <translation>未做任何更改</translation>
    </message>
    <message>
        <source>Providers</source>
        <translation>服务商</translation>
    </message>
    <message>
        <source>Settings</source>
        <translation>设置</translation>
    </message>
    <message>
        <source>Storage</source>
        <translation>存储</translation>
    </message>
    <message>
        <source>Tools</source>
        <translation>工具</translation>
    </message>
    <message>
        <source>Trust</source>
        <translation>信任</translation>
    </message>
</context>
<context>
    <name>SheetDialog</name>
    <message>
        <source>Close</source>
        <translation>关闭</translation>
    </message>
</context>
<context>
    <name>ShortcutsDialog</name>
    <message>
        <source>Attach a file or page</source>
        <translation>附加文件或网页</translation>
    </message>
    <message>
        <source>Break the line</source>
        <translation>换行</translation>
    </message>
    <message>
        <source>Commands</source>
        <translation>命令</translation>
    </message>
    <message>
        <source>Earlier messages</source>
        <translation>之前的消息</translation>
    </message>
    <message>
        <source>Keyboard shortcuts</source>
        <translation>键盘快捷键</translation>
    </message>
    <message>
        <source>Run a command</source>
        <translation>运行命令</translation>
    </message>
    <message>
        <source>Scroll the conversation</source>
        <translation>滚动对话</translation>
    </message>
    <message>
        <source>Send</source>
        <translation>发送</translation>
    </message>
    <message>
        <source>Send when the turn ends</source>
        <translation>本轮结束后发送</translation>
    </message>
    <message>
        <source>Summarise the conversation</source>
        <translation>总结对话</translation>
    </message>
    <message>
        <source>While writing</source>
        <translation>输入时</translation>
    </message>
</context>
<context>
    <name>SidePages</name>
    <message>
        <source>More</source>
        <translation>更多</translation>
    </message>
    <message>
        <source>Search</source>
        <translation>搜索</translation>
    </message>
    <message>
        <source>Settings</source>
        <translation>设置</translation>
    </message>
    <message>
        <source>Usage</source>
        <translation>用量</translation>
    </message>
</context>
<context>
    <name>SidePanel</name>
    <message>
        <source>Back beside the chat</source>
        <translation>回到对话旁边</translation>
    </message>
    <message>
        <source>Fill the window</source>
        <translation>铺满窗口</translation>
    </message>
    <message>
        <source>Hide the panel</source>
        <translation>隐藏面板</translation>
    </message>
    <message>
        <source>Panel</source>
        <translation>面板</translation>
    </message>
</context>
<context>
    <name>Sidebar</name>
    <message>
        <source>Filter sessions</source>
        <translation>筛选会话</translation>
    </message>
    <message>
        <source>Loading…</source>
        <translation>正在加载…</translation>
    </message>
    <message>
        <source>New session</source>
        <translation>新会话</translation>
    </message>
    <message>
        <source>No session matches.</source>
        <translation>没有匹配的会话。</translation>
    </message>
    <message>
        <source>No sessions yet.</source>
        <translation>还没有会话。</translation>
    </message>
    <message>
        <source>Open a folder…</source>
        <translation>打开文件夹…</translation>
    </message>
    <message>
        <source>Sort by latest activity</source>
        <translation>按最近活动排序</translation>
    </message>
</context>
<context>
    <name>SignInDialog</name>
    <message>
        <source>Close</source>
        <translation>关闭</translation>
    </message>
    <message>
        <source>Continue</source>
        <translation>继续</translation>
    </message>
    <message>
        <source>Finish in the terminal, and then close this.</source>
        <translation>请在终端中完成，然后关闭此窗口。</translation>
    </message>
    <message>
        <source>It may open your browser.</source>
        <translation>它可能会打开浏览器。</translation>
    </message>
    <message>
        <source>Not signed in</source>
        <translation>未登录</translation>
    </message>
    <message>
        <source>Open a Terminal</source>
        <translation>打开终端</translation>
    </message>
    <message>
        <source>Run this in a terminal:</source>
        <translation>请在终端中运行：</translation>
    </message>
    <message>
        <source>Sign in to {name}</source>
        <translation>登录 {name}</translation>
    </message>
    <message>
        <source>Starting {name}…</source>
        <translation>正在启动 {name}…</translation>
    </message>
    <message>
        <source>The agent keeps its own sign-in, and Kxen never reads it. If you already use the agent on this computer, you are signed in.</source>
        <translation>智能体自行保管登录信息，Kxen 从不读取。如果你已在这台电脑上使用它，就已经登录了。</translation>
    </message>
    <message>
        <source>This agent offers no sign-in.</source>
        <translation>此智能体不提供登录方式。</translation>
    </message>
    <message>
        <source>Waiting for {name}…</source>
        <translation>正在等待 {name}…</translation>
    </message>
    <message>
        <source>You are signed in.</source>
        <translation>已登录。</translation>
    </message>
</context>
<context>
    <name>Slash</name>
    <message>
        <source>Choose a model</source>
        <translation>选择模型</translation>
    </message>
    <message>
        <source>Choose what the model may do</source>
        <translation>选择模型可以做什么</translation>
    </message>
    <message>
        <source>List keys and commands</source>
        <translation>列出按键和命令</translation>
    </message>
    <message>
        <source>Review the changes</source>
        <translation>审查改动</translation>
    </message>
    <message>
        <source>Save as Markdown</source>
        <translation>另存为 Markdown</translation>
    </message>
    <message>
        <source>Start a new session</source>
        <translation>开始新会话</translation>
    </message>
    <message>
        <source>Take back the last turn</source>
        <translation>撤回上一轮</translation>
    </message>
</context>
<context>
    <name>SlashCommands</name>
    <message>
        <source>For every project</source>
        <translation>用于所有项目</translation>
    </message>
    <message>
        <source>Save as a note of this project</source>
        <translation>保存为此项目的笔记</translation>
    </message>
    <message>
        <source>Save as a personal note</source>
        <translation>保存为个人笔记</translation>
    </message>
    <message>
        <source>Summarise the conversation</source>
        <translation>总结对话</translation>
    </message>
    <message>
        <source>There is no command {name}. To send this as text, put a space first.</source>
        <translation>没有 {name} 命令。若要作为文本发送，请在开头加一个空格。</translation>
    </message>
    <message>
        <source>Used once it is trusted</source>
        <translation>信任后才会使用</translation>
    </message>
    <message>
        <source>{name} cannot be used just now.</source>
        <translation>现在无法使用 {name}。</translation>
    </message>
    <message>
        <source>{name} takes no words after it.</source>
        <translation>{name} 后面不能带其他内容。</translation>
    </message>
</context>
<context>
    <name>SourceRow</name>
    <message>
        <source>Another Folder…</source>
        <translation>其他文件夹…</translation>
    </message>
    <message>
        <source>Choose a folder with transcripts</source>
        <translation>选择含有对话记录的文件夹</translation>
    </message>
    <message>
        <source>Not found at {path}</source>
        <translation>在 {path} 未找到</translation>
    </message>
</context>
<context>
    <name>Sources</name>
    <message>
        <source>Keep following them, and copy new sessions as they come</source>
        <translation>持续跟随，并随时复制新会话</translation>
    </message>
</context>
<context>
    <name>StatusLine</name>
    <message>
        <source>{count} running</source>
        <translation>{count} 个运行中</translation>
    </message>
    <message>
        <source>{count} waiting for you ({key})</source>
        <translation>{count} 项等你处理（{key}）</translation>
    </message>
</context>
<context>
    <name>StorageTab</name>
    <message>
        <source>Backups</source>
        <translation>备份</translation>
    </message>
    <message>
        <source>Caches</source>
        <translation>缓存</translation>
    </message>
    <message>
        <source>Checkpoints</source>
        <translation>检查点</translation>
    </message>
    <message>
        <source>Clear</source>
        <translation>清除</translation>
    </message>
    <message>
        <source>Conversations</source>
        <translation>对话</translation>
    </message>
    <message>
        <source>Data folder</source>
        <translation>数据文件夹</translation>
    </message>
    <message>
        <source>Earlier states of your workspaces&apos; files.</source>
        <translation>工作区文件的早先状态。</translation>
    </message>
    <message>
        <source>From repairs. Recovery lists them.</source>
        <translation>来自修复，列在恢复中心里。</translation>
    </message>
    <message>
        <source>Kept copies</source>
        <translation>保留的副本</translation>
    </message>
    <message>
        <source>Other</source>
        <translation>其他</translation>
    </message>
    <message>
        <source>Settings and keys</source>
        <translation>设置和密钥</translation>
    </message>
    <message>
        <source>Show in Folder</source>
        <translation>在文件夹中显示</translation>
    </message>
    <message>
        <source>Size</source>
        <translation>大小</translation>
    </message>
    <message>
        <source>Such as goals, teams, bots and agent runs.</source>
        <translation>例如目标、团队、机器人和智能体运行。</translation>
    </message>
    <message>
        <source>The only part that can be cleared with no loss.</source>
        <translation>唯一可以清除而不造成损失的部分。</translation>
    </message>
    <message>
        <source>They hold everything but your keys. Recovery lists and restores them.</source>
        <translation>备份包含除密钥外的所有内容。可在“恢复”中查看和恢复。</translation>
    </message>
    <message>
        <source>Usage</source>
        <translation>用量</translation>
    </message>
    <message>
        <source>With their drafts, queues and images.</source>
        <translation>含草稿、队列和图片。</translation>
    </message>
</context>
<context>
    <name>SubAgentDialog</name>
    <message>
        <source>Cut off</source>
        <translation>意外中断</translation>
    </message>
    <message>
        <source>Failed</source>
        <translation>失败</translation>
    </message>
    <message>
        <source>Finished</source>
        <translation>已完成</translation>
    </message>
    <message>
        <source>No steps of it are stored with this session</source>
        <translation>此会话中没有保存它的步骤</translation>
    </message>
    <message>
        <source>Only reads</source>
        <translation>只读</translation>
    </message>
    <message>
        <source>Some steps cannot be read</source>
        <translation>部分步骤无法读取</translation>
    </message>
    <message>
        <source>Stopped</source>
        <translation>已停止</translation>
    </message>
    <message>
        <source>Sub-agent</source>
        <translation>子智能体</translation>
    </message>
    <message>
        <source>The session&apos;s tools</source>
        <translation>会话的工具</translation>
    </message>
    <message>
        <source>Working</source>
        <translation>工作中</translation>
    </message>
</context>
<context>
    <name>SuggestionBar</name>
    <message>
        <source>Attach {path}</source>
        <translation>附加 {path}</translation>
    </message>
</context>
<context>
    <name>Team</name>
    <message>
        <source>A free teammate takes the next task.</source>
        <translation>空闲的队友会领取下一个任务。</translation>
    </message>
    <message>
        <source>Add</source>
        <translation>添加</translation>
    </message>
    <message>
        <source>Add a task</source>
        <translation>添加任务</translation>
    </message>
    <message>
        <source>Add a teammate</source>
        <translation>添加队友</translation>
    </message>
    <message>
        <source>For example: Update the README.</source>
        <translation>例如：更新 README。</translation>
    </message>
    <message>
        <source>For example: Write tests for the parser, and report what fails.</source>
        <translation>例如：为解析器编写测试，并报告哪些失败。</translation>
    </message>
    <message>
        <source>Has a plan</source>
        <translation>有计划待审</translation>
    </message>
    <message>
        <source>Idle</source>
        <translation>空闲</translation>
    </message>
    <message>
        <source>It may only read until its plan is approved</source>
        <translation>计划获批之前只能读取</translation>
    </message>
    <message>
        <source>It starts at once, and this session pays for its calls.</source>
        <translation>它会立即开始，调用费用计入本会话。</translation>
    </message>
    <message>
        <source>Left</source>
        <translation>已离开</translation>
    </message>
    <message>
        <source>Model</source>
        <translation>模型</translation>
    </message>
    <message>
        <source>Name</source>
        <translation>名称</translation>
    </message>
    <message>
        <source>Nothing</source>
        <translation>无</translation>
    </message>
    <message>
        <source>Observer</source>
        <translation>观察者</translation>
    </message>
    <message>
        <source>Role</source>
        <translation>角色</translation>
    </message>
    <message>
        <source>Start</source>
        <translation>启动</translation>
    </message>
    <message>
        <source>Stopped</source>
        <translation>已停止</translation>
    </message>
    <message>
        <source>Stopped by an error</source>
        <translation>因错误停止</translation>
    </message>
    <message>
        <source>Such as: tester</source>
        <translation>例如：tester</translation>
    </message>
    <message>
        <source>Task</source>
        <translation>任务</translation>
    </message>
    <message>
        <source>The role&apos;s model</source>
        <translation>该角色的模型</translation>
    </message>
    <message>
        <source>Waiting, from {sender}: {text}</source>
        <translation>待读，来自 {sender}：{text}</translation>
    </message>
    <message>
        <source>Waits for</source>
        <translation>等待</translation>
    </message>
    <message>
        <source>What it is to do</source>
        <translation>它要做什么</translation>
    </message>
    <message>
        <source>Working</source>
        <translation>进行中</translation>
    </message>
</context>
<context>
    <name>TeamPanel</name>
    <message>
        <source>Team</source>
        <translation>团队</translation>
    </message>
    <message>
        <source>{count} working</source>
        <translation>{count} 名工作中</translation>
    </message>
</context>
<context>
    <name>TeamView</name>
    <message>
        <source>A free teammate takes the next task.</source>
        <translation>空闲的队友会领取下一个任务。</translation>
    </message>
    <message>
        <source>Add a task…</source>
        <translation>添加任务…</translation>
    </message>
    <message>
        <source>Add a teammate</source>
        <translation>添加队友</translation>
    </message>
    <message>
        <source>Add…</source>
        <translation>添加…</translation>
    </message>
    <message>
        <source>After {tasks}</source>
        <translation>等待 {tasks}</translation>
    </message>
    <message>
        <source>Cancel the Task</source>
        <translation>取消任务</translation>
    </message>
    <message>
        <source>Cancelled</source>
        <translation>已取消</translation>
    </message>
    <message>
        <source>Deliver</source>
        <translation>送达</translation>
    </message>
    <message>
        <source>Done</source>
        <translation>完成</translation>
    </message>
    <message>
        <source>Failed</source>
        <translation>失败</translation>
    </message>
    <message>
        <source>Free</source>
        <translation>待领取</translation>
    </message>
    <message>
        <source>Mail for the lead: {count}</source>
        <translation>给负责人的消息：{count}</translation>
    </message>
    <message>
        <source>Mark as Done</source>
        <translation>标记为完成</translation>
    </message>
    <message>
        <source>Members</source>
        <translation>成员</translation>
    </message>
    <message>
        <source>No team yet</source>
        <translation>还没有团队</translation>
    </message>
    <message>
        <source>Put Back on the Board</source>
        <translation>放回任务板</translation>
    </message>
    <message>
        <source>Resume All</source>
        <translation>全部恢复</translation>
    </message>
    <message>
        <source>Stop All</source>
        <translation>全部停止</translation>
    </message>
    <message>
        <source>Stopped</source>
        <translation>已停止</translation>
    </message>
    <message>
        <source>Tasks</source>
        <translation>任务</translation>
    </message>
    <message>
        <source>Teammates are models that work on this session&apos;s job at the same time, each with a role and a history of its own. Add one here, or ask the model to form a team.</source>
        <translation>队友是同时处理本会话工作的多个模型，各有自己的角色和历史。可以在这里添加，也可以让模型组建团队。</translation>
    </message>
    <message>
        <source>The team cannot be read</source>
        <translation>无法读取团队</translation>
    </message>
</context>
<context>
    <name>Toast</name>
    <message>
        <source>Dismiss</source>
        <translation>关闭</translation>
    </message>
</context>
<context>
    <name>ToolsTab</name>
    <message>
        <source>A key is saved</source>
        <translation>已保存密钥</translation>
    </message>
    <message>
        <source>Check each edit</source>
        <translation>检查每次编辑</translation>
    </message>
    <message>
        <source>Language servers</source>
        <translation>语言服务器</translation>
    </message>
    <message>
        <source>None</source>
        <translation>无</translation>
    </message>
    <message>
        <source>Remove</source>
        <translation>移除</translation>
    </message>
    <message>
        <source>SearXNG address</source>
        <translation>SearXNG 地址</translation>
    </message>
    <message>
        <source>Search API key</source>
        <translation>搜索 API 密钥</translation>
    </message>
    <message>
        <source>Search provider</source>
        <translation>搜索服务商</translation>
    </message>
    <message>
        <source>The model can search.</source>
        <translation>模型可以搜索。</translation>
    </message>
    <message>
        <source>The model cannot search.</source>
        <translation>模型无法搜索。</translation>
    </message>
    <message>
        <source>The model is told of the errors that an installed language server finds. Servers run only in trusted workspaces.</source>
        <translation>已安装的语言服务器发现的错误会告知模型。服务器只在受信任的工作区中运行。</translation>
    </message>
    <message>
        <source>The provider sees each query, and may charge for it.</source>
        <translation>服务商会看到每次搜索的内容，并可能收费。</translation>
    </message>
    <message>
        <source>The server must allow the JSON format.</source>
        <translation>服务器必须允许 JSON 格式。</translation>
    </message>
    <message>
        <source>Web search</source>
        <translation>网页搜索</translation>
    </message>
</context>
<context>
    <name>TotalsPanel</name>
    <message>
        <source>All time.</source>
        <translation>累计。</translation>
    </message>
    <message>
        <source>An UNKNOWN call may have been billed but gave no count.</source>
        <translation>未知调用可能已计费，但没有返回用量。</translation>
    </message>
    <message>
        <source>Below are also {count} tokens of other programs&apos; history.</source>
        <translation>下方还包含其他程序历史记录中的 {count} 个 token。</translation>
    </message>
    <message>
        <source>Calls whose count was cut short: {count}.</source>
        <translation>用量统计不完整的调用：{count} 次。</translation>
    </message>
    <message>
        <source>Input tokens</source>
        <translation>输入 token</translation>
    </message>
    <message>
        <source>Of these tokens, deleted sessions spent {count}.</source>
        <translation>其中已删除的会话用了 {count}。</translation>
    </message>
    <message>
        <source>Output tokens</source>
        <translation>输出 token</translation>
    </message>
    <message>
        <source>Part of the imported history&apos;s count is lost, and is UNKNOWN.</source>
        <translation>导入历史的部分用量已丢失，数量未知。</translation>
    </message>
    <message>
        <source>Sessions</source>
        <translation>会话</translation>
    </message>
    <message>
        <source>UNKNOWN</source>
        <translation>未知</translation>
    </message>
    <message>
        <source>UNKNOWN calls</source>
        <translation>未知调用</translation>
    </message>
</context>
<context>
    <name>Transcript</name>
    <message>
        <source>(no output)</source>
        <translation>（无输出）</translation>
    </message>
    <message>
        <source>1 file</source>
        <translation>1 个文件</translation>
    </message>
    <message>
        <source>1 line</source>
        <translation>1 行</translation>
    </message>
    <message>
        <source>1 match</source>
        <translation>1 处匹配</translation>
    </message>
    <message>
        <source>Allowed</source>
        <translation>已允许</translation>
    </message>
    <message>
        <source>Allowed by a rule</source>
        <translation>已按规则允许</translation>
    </message>
    <message>
        <source>An image that cannot be shown ({type})</source>
        <translation>无法显示的图片（{type}）</translation>
    </message>
    <message>
        <source>Cancelled</source>
        <translation>已取消</translation>
    </message>
    <message>
        <source>Denied</source>
        <translation>已拒绝</translation>
    </message>
    <message>
        <source>Failed</source>
        <translation>失败</translation>
    </message>
    <message>
        <source>Input</source>
        <translation>输入</translation>
    </message>
    <message>
        <source>Interrupted</source>
        <translation>已中断</translation>
    </message>
    <message>
        <source>Its bytes are kept. Recovery has the details.</source>
        <translation>它的字节已保留。详情见恢复中心。</translation>
    </message>
    <message>
        <source>Line {line} of this conversation cannot be read</source>
        <translation>此对话的第 {line} 行无法读取</translation>
    </message>
    <message>
        <source>Not answered in time</source>
        <translation>未及时答复</translation>
    </message>
    <message>
        <source>Not confirmed as saved</source>
        <translation>未确认已保存</translation>
    </message>
    <message>
        <source>Not run</source>
        <translation>未运行</translation>
    </message>
    <message>
        <source>Output so far</source>
        <translation>目前的输出</translation>
    </message>
    <message>
        <source>Plan</source>
        <translation>计划</translation>
    </message>
    <message>
        <source>Possibly incomplete: the server did not say it had finished</source>
        <translation>可能不完整：服务器没有表示已经结束</translation>
    </message>
    <message>
        <source>Reasoning</source>
        <translation>推理过程</translation>
    </message>
    <message>
        <source>Running…</source>
        <translation>运行中…</translation>
    </message>
    <message>
        <source>Saving it failed. Its text is kept, and goes in once saving works.</source>
        <translation>保存失败。其文字已保留，能够保存时就会写入。</translation>
    </message>
    <message>
        <source>Stopped</source>
        <translation>已停止</translation>
    </message>
    <message>
        <source>Stopped at the model&apos;s output limit</source>
        <translation>已在模型的输出上限处停止</translation>
    </message>
    <message>
        <source>Stopping…</source>
        <translation>正在停止…</translation>
    </message>
    <message>
        <source>Summarising the earlier messages…</source>
        <translation>正在总结较早的消息…</translation>
    </message>
    <message>
        <source>Summary</source>
        <translation>摘要</translation>
    </message>
    <message>
        <source>The conversation was compacted</source>
        <translation>对话已压缩</translation>
    </message>
    <message>
        <source>The model sees this in place of the messages above</source>
        <translation>模型看到的是这段摘要，而不是上面的消息</translation>
    </message>
    <message>
        <source>The reply failed</source>
        <translation>回复失败</translation>
    </message>
    <message>
        <source>Thinking…</source>
        <translation>正在思考…</translation>
    </message>
    <message>
        <source>This reply is not in the conversation yet</source>
        <translation>这条回复尚未写入对话</translation>
    </message>
    <message>
        <source>UNKNOWN</source>
        <translation>未知</translation>
    </message>
    <message>
        <source>Waiting for its turn under your limits…</source>
        <translation>正在按你的限额排队…</translation>
    </message>
    <message>
        <source>Waiting for your answer…</source>
        <translation>等待你的答复…</translation>
    </message>
    <message>
        <source>Waiting for {model}…</source>
        <translation>正在等待 {model}…</translation>
    </message>
    <message>
        <source>Waiting to try again…</source>
        <translation>正在等待重试…</translation>
    </message>
    <message>
        <source>exit {status}</source>
        <translation>退出码 {status}</translation>
    </message>
    <message>
        <source>tokens UNKNOWN</source>
        <translation>token 数未知</translation>
    </message>
    <message>
        <source>{count} failed</source>
        <translation>{count} 个失败</translation>
    </message>
    <message>
        <source>{count} files</source>
        <translation>{count} 个文件</translation>
    </message>
    <message>
        <source>{count} lines</source>
        <translation>{count} 行</translation>
    </message>
    <message>
        <source>{count} matches</source>
        <translation>{count} 处匹配</translation>
    </message>
    <message>
        <source>{count} tool calls</source>
        <translation>{count} 次工具调用</translation>
    </message>
    <message>
        <source>{done} of {count} done</source>
        <translation>已完成 {done}/{count}</translation>
    </message>
    <message>
        <source>{input} tokens in, {output} out</source>
        <translation>输入 {input} token，输出 {output}</translation>
    </message>
    <message>
        <source>{verdict}: {command}</source>
        <translation>{verdict}：{command}</translation>
    </message>
</context>
<context>
    <name>TranscriptModel</name>
    <message>
        <source>Loading the earlier messages…</source>
        <translation>正在加载更早的消息…</translation>
    </message>
</context>
<context>
    <name>TranscriptView</name>
    <message>
        <source>Conversation</source>
        <translation>对话</translation>
    </message>
    <message>
        <source>Copy selection</source>
        <translation>复制所选内容</translation>
    </message>
    <message>
        <source>Jump to the latest</source>
        <translation>跳到最新</translation>
    </message>
</context>
<context>
    <name>Trash</name>
    <message>
        <source>Recently deleted</source>
        <translation>最近删除</translation>
    </message>
    <message>
        <source>Restore</source>
        <translation>恢复</translation>
    </message>
    <message>
        <source>Restore from a folder…</source>
        <translation>从文件夹恢复…</translation>
    </message>
    <message>
        <source>They are in the system trash. Kxen Desktop never empties it.</source>
        <translation>它们在系统回收站中。Kxen Desktop 从不清空回收站。</translation>
    </message>
</context>
<context>
    <name>Tray</name>
    <message>
        <source>Quit</source>
        <translation>退出</translation>
    </message>
    <message>
        <source>Show the Window</source>
        <translation>显示窗口</translation>
    </message>
</context>
<context>
    <name>Trouble</name>
    <message>
        <source>Show in Folder</source>
        <translation>在文件夹中显示</translation>
    </message>
    <message>
        <source>The file as it was is kept until you remove it:
{path}</source>
        <translation>原文件会一直保留，直到你移除它：
{path}</translation>
    </message>
</context>
<context>
    <name>TroubleBar</name>
    <message>
        <source>Dismiss</source>
        <translation>关闭</translation>
    </message>
    <message>
        <source>Open Recovery</source>
        <translation>打开恢复中心</translation>
    </message>
</context>
<context>
    <name>TrustDialog</name>
    <message>
        <source>Commands that the model may run without asking</source>
        <translation>模型无需询问即可运行的命令</translation>
    </message>
    <message>
        <source>Don&apos;t Trust</source>
        <translation>不信任</translation>
    </message>
    <message>
        <source>Fewer questions</source>
        <translation>更少的询问</translation>
    </message>
    <message>
        <source>Files that cannot be used as they are</source>
        <translation>目前无法使用的文件</translation>
    </message>
    <message>
        <source>Instructions and notes that the model is given</source>
        <translation>会交给模型的指令和笔记</translation>
    </message>
    <message>
        <source>Keep Trusting</source>
        <translation>继续信任</translation>
    </message>
    <message>
        <source>MCP servers. You are also asked before a command starts</source>
        <translation>MCP 服务器。命令启动前还会再询问你</translation>
    </message>
    <message>
        <source>Revoke</source>
        <translation>撤销</translation>
    </message>
    <message>
        <source>Sessions start in Auto mode, which edits files and runs commands in the sandbox without asking. Other agents, such as Claude Code, may start here.</source>
        <translation>会话默认使用自动模式：无需询问即可编辑文件，并在沙箱中运行命令。Claude Code 等其他智能体可以在这里启动。</translation>
    </message>
    <message>
        <source>Settings that replace yours in this workspace</source>
        <translation>在此工作区中取代你的设置的配置</translation>
    </message>
    <message>
        <source>Settings with no effect here, which kxen may act on</source>
        <translation>在这里不起作用、但 kxen 可能采用的配置</translation>
    </message>
    <message>
        <source>Trust</source>
        <translation>信任</translation>
    </message>
    <message>
        <source>Trust a folder only if you trust whoever can change it: what they add later counts too. Without trust the built-in agent still works in it. With it, this is turned on:</source>
        <translation>只有在你信任所有能修改此文件夹的人时才信任它：他们以后添加的内容同样有效。不信任时，内置智能体仍可在其中工作。信任后将启用：</translation>
    </message>
    <message>
        <source>Trust {name}?</source>
        <translation>信任 {name}？</translation>
    </message>
    <message>
        <source>What is turned on</source>
        <translation>将启用的内容</translation>
    </message>
    <message>
        <source>Workspace trust</source>
        <translation>工作区信任</translation>
    </message>
    <message>
        <source>{name} is trusted</source>
        <translation>已信任 {name}</translation>
    </message>
</context>
<context>
    <name>TrustMark</name>
    <message>
        <source>Not trusted</source>
        <translation>未信任</translation>
    </message>
    <message>
        <source>This workspace&apos;s own settings are not in use.</source>
        <translation>此工作区自己的设置未被使用。</translation>
    </message>
</context>
<context>
    <name>TrustTab</name>
    <message>
        <source>A workspace&apos;s own settings count only if it is listed here. kxen shares this list.</source>
        <translation>只有列在这里的工作区，其自己的设置才会生效。kxen 共用此列表。</translation>
    </message>
    <message>
        <source>Allowed without asking</source>
        <translation>无需询问即允许</translation>
    </message>
    <message>
        <source>No workspace is open</source>
        <translation>没有打开的工作区</translation>
    </message>
    <message>
        <source>None</source>
        <translation>无</translation>
    </message>
    <message>
        <source>Nothing</source>
        <translation>无</translation>
    </message>
    <message>
        <source>Remove</source>
        <translation>移除</translation>
    </message>
    <message>
        <source>Review…</source>
        <translation>查看…</translation>
    </message>
    <message>
        <source>Revoke</source>
        <translation>撤销</translation>
    </message>
    <message>
        <source>Sandbox</source>
        <translation>沙箱</translation>
    </message>
    <message>
        <source>Trusted workspaces</source>
        <translation>受信任的工作区</translation>
    </message>
    <message>
        <source>What the commands of the open workspace may do.</source>
        <translation>当前工作区的命令可以做什么。</translation>
    </message>
    <message>
        <source>You are asked when a workspace has something to trust.</source>
        <translation>工作区中有需要信任的内容时会询问你。</translation>
    </message>
</context>
<context>
    <name>Undo</name>
    <message>
        <source>The files and messages that it changed go back to how they were before it. What came since is kept, so this can be undone in its turn.</source>
        <translation>它更改过的文件和消息将恢复到此前的状态。此后的内容会保留，因此这一步也可以撤销。</translation>
    </message>
    <message>
        <source>Undo</source>
        <translation>撤销</translation>
    </message>
    <message>
        <source>Undo a rewind or revert</source>
        <translation>撤销回退或还原</translation>
    </message>
</context>
<context>
    <name>UndoDialog</name>
    <message>
        <source>Nothing has been rewound in this session.</source>
        <translation>此会话中还没有回退过。</translation>
    </message>
    <message>
        <source>Reverted {file}</source>
        <translation>还原了 {file}</translation>
    </message>
    <message>
        <source>Rewound the conversation</source>
        <translation>回退了对话</translation>
    </message>
    <message>
        <source>Rewound the files</source>
        <translation>回退了文件</translation>
    </message>
    <message>
        <source>Rewound the files and the conversation</source>
        <translation>回退了文件和对话</translation>
    </message>
    <message>
        <source>Undid a rewind or revert</source>
        <translation>撤销了一次回退或还原</translation>
    </message>
</context>
<context>
    <name>Usage</name>
    <message>
        <source>Others</source>
        <translation>其他</translation>
    </message>
    <message>
        <source>Tokens</source>
        <translation>Token 用量</translation>
    </message>
    <message>
        <source>UNKNOWN</source>
        <translation>未知</translation>
    </message>
    <message>
        <source>{used} of {limit}</source>
        <translation>{used} / {limit}</translation>
    </message>
</context>
<context>
    <name>UsageChart</name>
    <message>
        <source>Nothing was spent in these days.</source>
        <translation>这些天没有用量。</translation>
    </message>
    <message>
        <source>Tokens by day</source>
        <translation>每日 token</translation>
    </message>
</context>
<context>
    <name>UsagePage</name>
    <message>
        <source>? marks a day with an UNKNOWN call. An estimate is from a table of prices, or from an agent&apos;s report.</source>
        <translation>? 表示当天有用量未知的调用。估算值来自价格表或智能体的报告。</translation>
    </message>
    <message>
        <source>All</source>
        <translation>全部</translation>
    </message>
    <message>
        <source>By day</source>
        <translation>按天</translation>
    </message>
    <message>
        <source>Chart</source>
        <translation>图表</translation>
    </message>
    <message>
        <source>Days</source>
        <translation>天数</translation>
    </message>
    <message>
        <source>Export CSV…</source>
        <translation>导出 CSV…</translation>
    </message>
    <message>
        <source>Export usage</source>
        <translation>导出用量</translation>
    </message>
    <message>
        <source>Group by</source>
        <translation>分组依据</translation>
    </message>
    <message>
        <source>Model</source>
        <translation>模型</translation>
    </message>
    <message>
        <source>Provider</source>
        <translation>服务商</translation>
    </message>
    <message>
        <source>Recovery says why, and what can be done.</source>
        <translation>恢复中心会说明原因和处理办法。</translation>
    </message>
    <message>
        <source>Table</source>
        <translation>表格</translation>
    </message>
    <message>
        <source>The daily figures may be incomplete</source>
        <translation>每日数字可能不完整</translation>
    </message>
    <message>
        <source>The ledger could not be saved in full, so the totals may be too low</source>
        <translation>账本未能完整保存，合计可能偏低</translation>
    </message>
    <message>
        <source>The usage ledger cannot be read</source>
        <translation>无法读取用量账本</translation>
    </message>
    <message>
        <source>Today&apos;s budgets</source>
        <translation>今日预算</translation>
    </message>
    <message>
        <source>Usage</source>
        <translation>用量</translation>
    </message>
    <message>
        <source>View</source>
        <translation>视图</translation>
    </message>
    <message>
        <source>{count} days</source>
        <translation>{count} 天</translation>
    </message>
    <message>
        <source>{name} (imported)</source>
        <translation>{name}（已导入）</translation>
    </message>
    <message>
        <source>{provider}, model UNKNOWN</source>
        <translation>{provider}，模型未知</translation>
    </message>
</context>
<context>
    <name>UsageTable</name>
    <message>
        <source>Cached</source>
        <translation>缓存命中</translation>
    </message>
    <message>
        <source>Cost</source>
        <translation>费用</translation>
    </message>
    <message>
        <source>Day</source>
        <translation>日期</translation>
    </message>
    <message>
        <source>Input</source>
        <translation>输入</translation>
    </message>
    <message>
        <source>Output</source>
        <translation>输出</translation>
    </message>
    <message>
        <source>Tokens by day</source>
        <translation>每日 token</translation>
    </message>
    <message>
        <source>UNKNOWN calls</source>
        <translation>未知调用</translation>
    </message>
</context>
<context>
    <name>WelcomePage</name>
    <message>
        <source>Bring your history</source>
        <translation>带上你的历史记录</translation>
    </message>
    <message>
        <source>Choose a project folder</source>
        <translation>选择项目文件夹</translation>
    </message>
    <message>
        <source>Choose…</source>
        <translation>选择…</translation>
    </message>
    <message>
        <source>Connect a model</source>
        <translation>连接模型</translation>
    </message>
    <message>
        <source>Connect…</source>
        <translation>连接…</translation>
    </message>
    <message>
        <source>From Claude Code, Codex or opencode, if you have used them.</source>
        <translation>如果你用过 Claude Code、Codex 或 opencode，可从中导入。</translation>
    </message>
    <message>
        <source>Import…</source>
        <translation>导入…</translation>
    </message>
    <message>
        <source>New sessions use {model}.</source>
        <translation>新会话使用 {model}。</translation>
    </message>
    <message>
        <source>Recent folders</source>
        <translation>最近的文件夹</translation>
    </message>
    <message>
        <source>Sessions are grouped by the folder they belong to.</source>
        <translation>会话按所属文件夹分组。</translation>
    </message>
    <message>
        <source>Welcome to Kxen Desktop</source>
        <translation>欢迎使用 Kxen Desktop</translation>
    </message>
    <message>
        <source>With an API key, or one that runs on this computer.</source>
        <translation>使用 API 密钥，或在这台电脑上运行的模型。</translation>
    </message>
    <message>
        <source>Work with AI models on your own projects. What it shows as saved stays saved.</source>
        <translation>在你自己的项目上与 AI 模型协作。显示为已保存的内容，就不会丢失。</translation>
    </message>
</context>
<context>
    <name>Words</name>
    <message>
        <source>1 UNKNOWN call</source>
        <translation>1 次未知调用</translation>
    </message>
    <message>
        <source>1 file changed</source>
        <translation>更改了 1 个文件</translation>
    </message>
    <message>
        <source>Execution</source>
        <translation>执行</translation>
    </message>
    <message>
        <source>MMM d</source>
        <translation>M月d日</translation>
    </message>
    <message>
        <source>MMM d, yyyy</source>
        <translation>yyyy年M月d日</translation>
    </message>
    <message>
        <source>No sandbox</source>
        <translation>无沙箱</translation>
    </message>
    <message>
        <source>Nothing needs your attention</source>
        <translation>没有需要你处理的事项</translation>
    </message>
    <message>
        <source>One thing needs your attention</source>
        <translation>有 1 项需要你处理</translation>
    </message>
    <message>
        <source>Personal</source>
        <translation>个人</translation>
    </message>
    <message>
        <source>Planning</source>
        <translation>规划</translation>
    </message>
    <message>
        <source>Project</source>
        <translation>项目</translation>
    </message>
    <message>
        <source>Research</source>
        <translation>调研</translation>
    </message>
    <message>
        <source>Review</source>
        <translation>审查</translation>
    </message>
    <message>
        <source>Sandbox</source>
        <translation>沙箱</translation>
    </message>
    <message>
        <source>Sandbox for writes only</source>
        <translation>沙箱（仅限制写入）</translation>
    </message>
    <message>
        <source>Thinking</source>
        <translation>思考</translation>
    </message>
    <message>
        <source>UNKNOWN</source>
        <translation>未知</translation>
    </message>
    <message>
        <source>network</source>
        <translation>网络</translation>
    </message>
    <message>
        <source>{cost} (estimate)</source>
        <translation>{cost}（估算）</translation>
    </message>
    <message>
        <source>{count} UNKNOWN calls</source>
        <translation>{count} 次未知调用</translation>
    </message>
    <message>
        <source>{count} files changed</source>
        <translation>更改了 {count} 个文件</translation>
    </message>
    <message>
        <source>{count} things need your attention</source>
        <translation>有 {count} 项需要你处理</translation>
    </message>
    <message>
        <source>{count} tokens</source>
        <translation>{count} token</translation>
    </message>
    <message>
        <source>{day}, {time}</source>
        <translation>{day} {time}</translation>
    </message>
    <message>
        <source>{minutes} min {seconds} s</source>
        <translation>{minutes} 分 {seconds} 秒</translation>
    </message>
    <message>
        <source>{seconds} s</source>
        <translation>{seconds} 秒</translation>
    </message>
</context>
<context>
    <name>WorkflowCard</name>
    <message>
        <source>Calls that failed or were cut off: {count}</source>
        <translation>失败或被中断的调用：{count}</translation>
    </message>
    <message>
        <source>Cancel</source>
        <translation>取消</translation>
    </message>
    <message>
        <source>Dismiss</source>
        <translation>关闭</translation>
    </message>
    <message>
        <source>Done</source>
        <translation>完成</translation>
    </message>
    <message>
        <source>Failed</source>
        <translation>失败</translation>
    </message>
    <message>
        <source>Finished</source>
        <translation>已结束</translation>
    </message>
    <message>
        <source>From the journal</source>
        <translation>来自日志</translation>
    </message>
    <message>
        <source>Resume</source>
        <translation>继续</translation>
    </message>
    <message>
        <source>Run Them Again</source>
        <translation>再次执行</translation>
    </message>
    <message>
        <source>Running</source>
        <translation>运行中</translation>
    </message>
    <message>
        <source>Show the script</source>
        <translation>显示脚本</translation>
    </message>
    <message>
        <source>Skip Them</source>
        <translation>跳过</translation>
    </message>
    <message>
        <source>Stopped</source>
        <translation>已停止</translation>
    </message>
    <message>
        <source>The workflow&apos;s calls</source>
        <translation>工作流的调用</translation>
    </message>
    <message>
        <source>They may have been paid for, or have taken effect. If you skip them, the script gets an error for each. Finished calls are replayed free.</source>
        <translation>它们可能已付费或已生效。如果跳过，脚本会为每一个收到错误。已完成的调用会免费重放。</translation>
    </message>
    <message>
        <source>UNKNOWN</source>
        <translation>未知</translation>
    </message>
    <message>
        <source>Workflow</source>
        <translation>工作流</translation>
    </message>
    <message>
        <source>{done} of {count} done</source>
        <translation>已完成 {done}/{count}</translation>
    </message>
</context>
<context>
    <name>WorkspaceField</name>
    <message>
        <source>Workspace</source>
        <translation>工作区</translation>
    </message>
</context>
<context>
    <name>Writer</name>
    <message>
        <source>Attach</source>
        <translation>添加</translation>
    </message>
    <message>
        <source>Attach files</source>
        <translation>添加附件</translation>
    </message>
    <message>
        <source>Attach {files}?</source>
        <translation>添加附件 {files} 吗？</translation>
    </message>
    <message>
        <source>Choose a model</source>
        <translation>选择模型</translation>
    </message>
    <message>
        <source>Connect a model</source>
        <translation>连接模型</translation>
    </message>
    <message>
        <source>Such a file usually holds secrets. All of it would go to the model&apos;s provider, and stay in this session.</source>
        <translation>这类文件通常含有机密。其全部内容会发送给模型的服务商，并保留在此会话中。</translation>
    </message>
</context>
<context>
    <name>_BackedUpSessions</name>
    <message>
        <source>Gone</source>
        <translation>已不存在</translation>
    </message>
</context>
</TS>
