def consumed(
    topic: str,
    partition: int,
    offset: int,
    key: bytes | None,
    value: bytes | None,
    headers: list[tuple[str, bytes]] | None,
) -> dict:
    """A record as the driver reports it."""
    return {
        "topic": topic,
        "partition": partition,
        "offset": offset,
        "key": None if key is None else key.decode(),
        "value": None if value is None else value.decode(),
        "headers": [[name, text.decode()] for name, text in headers or []],
    }
