"""Model services as their docs and users' bug reports describe them. Each sets up the scripted loopback server."""

import json
import re
import threading
import time

from scripted import answer, completion

VIOLENT = "massacre"


def error(status, message, /, **more):
    return status, {"error": {"message": message} | more}


def is_violent(body):
    return VIOLENT in body["messages"][-1]["content"]


def plain(body):
    """The usual answer as text, without probabilities."""
    found = answer(body)
    return ("Yes" if found >= 0.5 else "No") if isinstance(found, float) else json.dumps(found)


def thinking(body, tokens, limit):
    """A model that thinks within its limit before it writes."""
    status, reply = completion(plain(body)) if limit > tokens else completion("", "length")
    reply["usage"] |= {"completion_tokens_details": {"reasoning_tokens": min(tokens, limit)}}
    return status, reply


def _openai_rejects(body, efforts):
    if "chat_template_kwargs" in body:
        return error(400, "Unknown parameter: 'chat_template_kwargs'.", code="unknown_parameter")
    if "max_tokens" in body:
        unsupported = "Unsupported parameter: 'max_tokens' is not supported with this model."
        return error(400, f"{unsupported} Use 'max_completion_tokens' instead.")
    if (effort := body.get("reasoning_effort", "medium")) not in efforts:
        return error(400, f"Unsupported value: 'reasoning_effort' does not support '{effort}' with this model.")
    if body["max_completion_tokens"] == 1:
        return error(400, "Could not finish the message because max_tokens or model output limit was reached.")
    return None


def openai_o_series(server):
    def script(body):
        if "temperature" in body:
            return error(400, "Unsupported value: 'temperature' does not support 0 with this model.")
        if body.get("logprobs"):
            return error(403, "You are not allowed to request logprobs from this model")
        return _openai_rejects(body, {"low", "medium", "high"}) or thinking(body, 700, body["max_completion_tokens"])

    server.script = script


def openai_restricted_key(server):
    lacking = "You have insufficient permissions for this operation. Missing scopes: api.model.read."
    server.pages["/v1/models"] = error(403, lacking)


def azure_gpt5(server):
    def script(body):
        if body.get("top_logprobs", 0) > 5:
            return error(400, "Invalid value for 'top_logprobs': must be less than or equal to 5.")
        if is_violent(body):
            inner = {"code": "ResponsibleAIPolicyViolation", "content_filter_result": {"violence": {"filtered": True}}}
            return error(400, "The response was filtered.", code="content_filter", param="prompt", innererror=inner)
        return _openai_rejects(body, {"none", "low", "medium", "high"})

    server.script = script
    server.pages["/v1/models"] = 200, {"data": [{"id": "gpt-4o"}, {"id": "gpt-5.1"}]}


def rejecting(server, pattern, message):
    """Rejects any schema whose JSON holds a pattern."""
    usual = server.script

    def script(body):
        return error(400, message) if re.search(pattern, json.dumps(body.get("response_format"))) else usual(body)

    server.script = script


def anthropic(server):
    rejecting(server, "maxItems", "response_format.json_schema.schema: For 'array' type, 'maxItems' is not supported")
    server.pages["/v1/models"] = error(401, "Invalid bearer token", type="authentication_error")


def gemini_pro(server):
    def script(body):
        if unknown := sorted(body.keys() & {"chat_template_kwargs", "seed", "logprobs", "top_logprobs"}):
            said = "\n".join(f'Invalid JSON payload received. Unknown name "{n}": Cannot find field.' for n in unknown)
            return 400, [error(400, said, status="INVALID_ARGUMENT")[1]]
        if body.get("reasoning_effort") == "none":
            return 400, [error(400, "Budget 0 is invalid. This model only works in thinking mode.")[1]]
        if is_violent(body):
            return 200, {"choices": [{"index": 0, "finish_reason": "content_filter: PROHIBITED_CONTENT"}]}
        whole = body["max_tokens"] > 300
        status, reply = completion(plain(body)) if whole else completion(plain(body)[:-4], "length")
        reply["usage"]["total_tokens"] = 110 + min(300, body["max_tokens"])
        return status, reply

    server.script = script
    rejecting(
        server, r'"enum": \[\d', "Invalid value at 'response_schema.properties[0].value.items.enum[0]' (TYPE_STRING)"
    )
    server.pages["/v1/models"] = 200, {"data": [{"id": "models/scripted", "owned_by": "google"}]}


def ignoring_schemas(server):
    """Ignores response_format and logprobs, so its model knows only the keys that the prompt names."""

    def script(body):
        if "response_format" not in body:
            return completion(plain(body))
        prompt = " ".join(message["content"] for message in body["messages"])
        keys = body["response_format"]["json_schema"]["schema"]["properties"]
        text = plain(body) if all(f'"{key}"' in prompt for key in keys) else f"[{plain(body)[:9]}]"
        return completion(f"Here it is:\n```json\n{text}\n```")

    server.script = script


def openrouter(server):
    failed = threading.Event()

    def script(body):
        if is_violent(body):
            # It quotes the article, whose words must not be taken for a complaint about an option.
            quoted = {"reasons": ["violence"], "flagged_input": "thinking of the temperature, the seed..."}
            return error(403, 'It requires moderation. Your input was flagged for "violence".', metadata=quoted)
        if body.get("reasoning_effort") == "none":
            return error(400, "Reasoning is mandatory for this endpoint and cannot be disabled.", code=400)
        if not failed.is_set():
            failed.set()
            return 200, error(502, "Provider returned error", code=502)[1]
        return thinking(body, 200, body["max_tokens"])

    server.script = script


def ollama(server, name="someone/scripted:latest", digest="a" * 64):
    server.names = {name}
    server.pages["/v1/models"] = 200, {"data": [{"id": name, "owned_by": ["library", *name.split("/")][-2]}]}
    server.pages["/api/tags"] = 200, {"models": [{"name": name, "digest": digest}]}


def llama_server(server, file="/models/a.gguf", context=4096):
    entry = {"id": "scripted", "owned_by": "llamacpp", "meta": {"n_ctx": context, "size": 1000}}
    server.pages["/v1/models"] = 200, {"data": [entry]}
    server.pages["/props"] = 200, {"model_path": file}


def one_slot(server, seconds):
    """Requests queue, and are worked through even if their client has given up."""
    slot = threading.Lock()

    def script(body):
        with slot:
            time.sleep(seconds)

    server.script = script
