"""The providers that the server can imitate.

Effort values are those in pydantic-ai's model profiles and litellm's table of models.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

from . import claude, dialects, errors, local, openrouter, provider_rules, rules
from .anthropic import ClaudeStream, MessagesStream
from .chat_completions import ChatStream
from .responses import ResponsesStream
from .rules import Fault, efforts

PLAIN_STREAMS = {
    "openai": ChatStream,
    "openai-responses": ResponsesStream,
    "anthropic": MessagesStream,
}


@dataclass(frozen=True, eq=False)
class Family:
    provider: str | None  # The built-in provider's id, or None for a self-hosted server.
    model: str
    other_model: str
    protocol: str = "openai"  # The one that a working client must use.
    stream: type | None = None
    rules: tuple = ()
    error: Callable = errors.openai
    call_id_style: str | None = None
    needs_key: bool = True
    other_streams: dict = field(default_factory=dict)  # By protocol, for those it also serves.
    wrong_protocol: tuple = ("Not found", 404)
    own_api: dict = field(default_factory=dict)  # By method and path.

    def stream_for(self, protocol):
        if protocol == self.protocol:
            return self.stream or PLAIN_STREAMS[protocol]
        return self.other_streams.get(protocol)

    def admit(self, request):
        if not self.stream_for(request.protocol):
            raise Fault(*self.wrong_protocol)
        key = request.headers.get("authorization", "").partition("Bearer ")[2]
        if request.protocol == "anthropic":
            key = key or request.headers.get("x-api-key")
        if self.needs_key and not key:
            raise Fault("No API key was provided.", 401)


ANY_PROVIDER = Family(
    None,
    "test-model",
    "test-model",
    error=errors.plain,
    needs_key=False,
    other_streams=PLAIN_STREAMS,
)

FAMILIES = {
    "openai": Family(
        "openai",
        "gpt-6.2-sol",
        "gpt-5.6-terra",
        "openai-responses",
        other_streams={"openai": dialects.OpenAIChatStream},
        rules=(
            provider_rules.openai_chat_limits,
            provider_rules.openai_stores_nothing,
            rules.plain_schema_tops,
            rules.at_most_128_tools,
            rules.tool_names_up_to(64),
            efforts(
                {
                    r"gpt-5\.\d-pro": "medium high xhigh",
                    r"gpt-5\.\d-chat": "medium",
                    r"gpt-5\.6|gpt-6-(sol|luna)|gpt-6\.1-terra": "none low medium high xhigh max",
                    r"gpt-6": "low medium high xhigh max",
                    r"gpt-5\.1": "none low medium high",
                    r"gpt-5\.": "none low medium high xhigh",
                    r"gpt-5-pro": "high",
                    r"gpt-4|gpt-5-chat": "",
                    r"gpt-5": "minimal low medium high",
                    r"o\d": "low medium high",
                }
            ),
        ),
    ),
    "anthropic": Family(
        "anthropic",
        "claude-opus-5-6",
        "claude-haiku-4-5",
        "anthropic",
        stream=ClaudeStream,
        rules=(claude.check,),
        error=errors.anthropic,
    ),
    "openrouter": Family(
        "openrouter",
        "anthropic/claude-fable-5.2",
        "anthropic/claude-sonnet-5.5",
        stream=openrouter.OpenRouterStream,
        rules=(openrouter.check,),
        error=errors.openrouter,
        call_id_style=MessagesStream.call_id_style,
    ),
    "deepseek": Family(
        "deepseek",
        "deepseek-v4-pro",
        "deepseek-flash",
        stream=dialects.DeepSeekStream,
        call_id_style="call_00_{token:.24}",
        rules=(
            provider_rules.no_developer_role,
            provider_rules.reasoning_comes_back(r"deepseek-(?!chat)"),
            # Its own levels are low, high and max, and it maps the others onto those.
            efforts({r"deepseek-(v4|flash)": "none low medium high xhigh max"}),
        ),
    ),
    "kimi": Family(
        "kimi",
        "kimi-k3",
        "kimi-k2.6",
        call_id_style="functions.{tool}:{number}",
        rules=(
            provider_rules.no_developer_role,
            provider_rules.reasoning_comes_back(r"kimi-k"),
            provider_rules.always_thinks(r"kimi-k(3|2\.7)"),
            efforts({r"kimi-k3": "low high max", r"kimi-k2": "minimal low medium high xhigh max"}),
        ),
    ),
    "kimi-for-coding": Family(
        "kimi-for-coding",
        "kimi-for-coding",
        "k3",
        "anthropic",
        rules=(provider_rules.kimi_calls_keep_their_thinking,),
        error=errors.anthropic,
        call_id_style="tool_{token:.24}",
        wrong_protocol=(
            "Kimi For Coding is currently only available for Coding Agents.",
            403,
            "access_terminated_error",
        ),
    ),
    "gemini": Family(
        "google",
        "gemini-3.8-flash",
        "gemini-3.1-pro-preview",
        stream=dialects.GeminiStream,
        error=errors.gemini,
        call_id_style="function-call-{number}",
        rules=(
            provider_rules.gemini_knows_each_parameter,
            provider_rules.gemini_calls_are_signed,
            efforts(
                {
                    r"gemini-3-pro": "low high",
                    r"gemini-(3\.[78]-flash|3\.1-pro|4-argon|4-carbon)": "low medium high",
                    r"gemini-4-(hydrogen|neon)": "low medium high xhigh",
                    r"gemini-3": "minimal low medium high",
                }
            ),
        ),
    ),
    "zhipu": Family(
        "zhipu",
        "glm-5.3",
        "glm-5.2",
        stream=dialects.ZhipuStream,
        error=errors.zhipu,
        rules=(
            provider_rules.no_developer_role,
            provider_rules.always_thinks(r"glm-5\.[34]"),
            efforts({r"glm-5\.[34]": "low high max"}),
        ),
    ),
    "mistral": Family(
        "mistral",
        "mistral-medium-latest",
        "mistral-large-4",
        stream=dialects.MistralStream,
        error=errors.mistral,
        call_id_style="{token:.9}",
        rules=(
            provider_rules.no_developer_role,
            provider_rules.mistral_knows_each_field,
            provider_rules.mistral_call_ids,
            efforts(
                {
                    r"mistral-large-(4|latest)": "low medium high",
                    r"mistral-(medium|small|vibe)|magistral-\w+-latest": "none high",
                    r"mistral-large|magistral|codestral|ministral": "",
                }
            ),
        ),
    ),
    "mistral-self-hosted": Family(
        None,
        "mistralai/Mistral-Small-4-119B-2603",
        "mistralai/Mistral-Medium-3.5-128B",
        stream=dialects.VllmStream,
        call_id_style="{token:.9}",
        needs_key=False,
        rules=(
            provider_rules.mistral_call_ids,
            provider_rules.only_the_assistant_follows_a_result,
            efforts({r"mistralai/": "none high"}),
        ),
    ),
    "groq": Family(
        "groq",
        "openai/gpt-oss-120b",
        "qwen/qwen3.8-27b",
        stream=dialects.GroqStream,
        call_id_style="fc_{token}",
        rules=(
            provider_rules.groq_knows_each_field,
            rules.at_most_128_tools,
            efforts(
                {
                    r"openai/gpt-oss": "low medium high",
                    r"qwen/qwen3": "none default",
                    r"(meta-)?llama": "",
                }
            ),
        ),
    ),
    "xai": Family(
        "xai",
        "grok-4.7",
        "grok-4.3",
        stream=dialects.XaiStream,
        error=errors.xai,
        call_id_style="call_{number:08}",
        rules=(
            provider_rules.xai_schema_roots_are_objects,
            provider_rules.xai_takes_no_stop,
            efforts(
                {
                    r"grok-4\.[67]": "low medium high xhigh",
                    r"grok-4\.5": "low medium high",
                    r"grok-4\.3|grok-latest": "none low medium high",
                    r"grok-4\.20(?!-multi)|grok-code|grok-build-0": "",
                }
            ),
        ),
    ),
    "qwen": Family(
        "qwen",
        "qwen3.8-max",
        "qwen3.7-plus",
        stream=dialects.UsageOnRequestStream,
        error=errors.qwen,
        rules=(provider_rules.no_developer_role, provider_rules.arguments_are_objects),
    ),
    "ollama": Family(
        "ollama",
        "qwen3:8b",
        "gpt-oss:20b",
        stream=dialects.OllamaStream,
        call_id_style="call_{token:.8}",
        needs_key=False,
        rules=(
            provider_rules.arguments_are_objects,
            efforts({r"": "none low medium high max"}),
            local.ollama_cuts_in_silence,
        ),
        own_api={
            ("GET", "/api/ps"): local.ollama_running,
            ("POST", "/api/generate"): local.ollama_load,
        },
    ),
    "lm-studio": Family(
        None,
        "qwen/qwen3-8b",
        "google/gemma-4-26b-a4b",
        stream=dialects.LmStudioStream,
        error=errors.lm_studio,
        call_id_style="{number:09}",
        needs_key=False,
        rules=(local.lm_studio_schemas_have_properties, local.lm_studio_prompt_fits),
        own_api={("GET", "/api/v1/models"): local.lm_studio_models},
    ),
}
