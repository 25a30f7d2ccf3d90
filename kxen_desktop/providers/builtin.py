"""This module lists the providers that need no entry in `config.toml`.

They have the ids that kxen gives them.
"""

from urllib.parse import urlsplit

from kxen_desktop.frozen import frozen


@frozen
class BuiltinProvider:
    id: str
    name: str
    regions: dict[str | None, str]  # Base URLs. The first is the default.
    needs_key: bool = True

    def base_url(self, region: str | None = None) -> str:
        return self.regions.get(region) or next(iter(self.regions.values()))


BUILTIN_PROVIDERS = (
    BuiltinProvider("anthropic", "Anthropic", {None: "https://api.anthropic.com"}),
    BuiltinProvider("openai", "OpenAI", {None: "https://api.openai.com/v1"}),
    BuiltinProvider(
        "google", "Google Gemini", {None: "https://generativelanguage.googleapis.com/v1beta/openai"}
    ),
    BuiltinProvider("xai", "xAI", {None: "https://api.x.ai/v1"}),
    BuiltinProvider("openrouter", "OpenRouter", {None: "https://openrouter.ai/api/v1"}),
    BuiltinProvider("deepseek", "DeepSeek", {None: "https://api.deepseek.com"}),
    BuiltinProvider("mistral", "Mistral", {None: "https://api.mistral.ai/v1"}),
    BuiltinProvider("groq", "Groq", {None: "https://api.groq.com/openai/v1"}),
    BuiltinProvider(
        "kimi", "Kimi", {"cn": "https://api.moonshot.cn/v1", "intl": "https://api.moonshot.ai/v1"}
    ),
    BuiltinProvider("kimi-for-coding", "Kimi for Coding", {None: "https://api.kimi.com/coding/v1"}),
    BuiltinProvider(
        "qwen",
        "Qwen",
        {
            "cn": "https://dashscope.aliyuncs.com/compatible-mode/v1",
            "intl": "https://dashscope-intl.aliyuncs.com/compatible-mode/v1",
        },
    ),
    BuiltinProvider(
        "zhipu",
        "Zhipu",
        {"cn": "https://open.bigmodel.cn/api/paas/v4", "intl": "https://api.z.ai/api/paas/v4"},
    ),
    BuiltinProvider("ollama", "Ollama", {None: "http://localhost:11434/v1"}, needs_key=False),
)
_BY_HOST = {urlsplit(url).netloc: it.id for it in BUILTIN_PROVIDERS for url in it.regions.values()}


def provider_at(host: str) -> str | None:
    return _BY_HOST.get(host)
