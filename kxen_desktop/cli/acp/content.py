"""This module makes the protocol's blocks of content."""

from acp import schema


def text_block(text: str) -> schema.TextContentBlock:
    return schema.TextContentBlock(text=text)


def image_block(data: str, media_type: str) -> schema.ImageContentBlock:
    return schema.ImageContentBlock(data=data, mime_type=media_type)


def tool_content(
    block: schema.TextContentBlock | schema.ImageContentBlock,
) -> schema.ContentToolCallContent:
    return schema.ContentToolCallContent(content=block)
