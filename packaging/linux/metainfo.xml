<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>$identifier</id>
  <name>Kxen Desktop</name>
  <summary>Work with AI models on your local projects</summary>
  <summary xml:lang="zh-CN">在本地项目上与 AI 模型协作</summary>
  <metadata_license>CC0-1.0</metadata_license>
  <project_license>MIT</project_license>
  <description>
    <p>Chat with hosted or local models, let them read, edit and test your code, and take any of it back. What it showed as saved is never lost, and nothing paid is silently repeated.</p>
    <p xml:lang="zh-CN">与云端或本地模型对话，让它们阅读、编辑和测试你的代码，并且随时可以回退。显示为已保存的内容不会丢失，付费的调用也不会被悄悄重复。</p>
  </description>
  <launchable type="desktop-id">kxen-desktop.desktop</launchable>
  <provides>$binaries</provides>
  <content_rating type="oars-1.1"/>
  <releases>
    <release version="$version" date="$date"/>
  </releases>
</component>
