def printed(result):
    return "".join(output.get("text", "") for output in result.outputs)


def value(result):
    (reply,) = result.replies
    assert reply.raised is None
    return reply.value


def pictures(result):
    bundles = (output.get("data", {}) for output in result.outputs)
    return [bundle["image/png"] for bundle in bundles if "image/png" in bundle]
