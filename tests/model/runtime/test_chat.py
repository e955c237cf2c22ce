"""Servers that answer as OpenAI, vLLM, Mistral and OpenRouter are documented to."""

import pytest
from support.chat_servers import scripted, serving

from chronoglot.model.runtime import chat as chat_module
from chronoglot.model.runtime.chat import Chat, Question, resolve_chat
from chronoglot.schemas.errors import ChronoglotError

DAM = "The dam broke."
QUESTION = Question("Translate.", "La presa se rompió.", 50)


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setattr(chat_module, "_FIRST_PAUSE_SECONDS", 0)


def chat_for(server):
    return Chat(resolve_chat("llm:m", server.url))


def bad_request(message):
    return {"status": 400, "body": {"error": {"message": message, "type": "invalid_request_error"}}}


def reasoning_model(request):
    if "max_tokens" in request:
        return bad_request(
            "Unsupported parameter: 'max_tokens' is not supported with this model. "
            "Use 'max_completion_tokens' instead."
        )
    if "temperature" in request:
        return bad_request("Unsupported value: 'temperature' does not support 0 with this model.")
    return DAM if request["max_completion_tokens"] > 900 else {"text": "", "finish": "length"}


def test_options_that_a_reasoning_model_refuses_are_not_sent_again():
    with serving(reasoning_model) as server:
        chat = chat_for(server)
        chat.prove()
        server.requests.clear()
        assert chat.answers([QUESTION] * 6) == [DAM] * 6
    assert not any({"max_tokens", "temperature"} & each.keys() for each in server.requests)


@pytest.mark.parametrize(
    ("cut_off", "whole"),
    [
        ({"text": "<think>Okay, so"}, {"text": f"<think>Okay, so.</think>\n\n{DAM}"}),
        ({"text": "Okay, so"}, {"text": f"Okay, so.\n</think>\n\n{DAM}"}),
        (
            {"message": {"reasoning_content": "Okay, so"}},
            {"text": DAM, "message": {"reasoning_content": "Okay, so."}},
        ),
    ],
)
def test_a_model_that_thinks_gets_room_within_its_context(cut_off, whole):
    def answer(request):
        if request["max_tokens"] > 4000:
            return bad_request(
                "'max_tokens' or 'max_completion_tokens' is too large. "
                "This model's maximum context length is 4096 tokens."
            )
        return whole if request["max_tokens"] > 2000 else cut_off | {"finish": "length"}

    with serving(answer) as server:
        chat = chat_for(server)
        assert chat.answers([QUESTION]) == [DAM]
        server.requests.clear()
        assert chat.answers([QUESTION]) == [DAM]
    assert min(each["max_tokens"] for each in server.requests) > 2000


def test_a_model_that_never_stops_thinking_fails_at_launch():
    with (
        scripted(lambda text: {"text": "<think>Okay, so", "finish": "length"}) as server,
        pytest.raises(ChronoglotError, match="used all of its room"),
    ):
        chat_for(server).prove()


@pytest.mark.parametrize(
    ("reply", "text"),
    [
        ({"text": [{"type": "text", "text": "The dam "}, {"type": "text", "text": "broke."}]}, DAM),
        ({"text": [{"type": "thinking", "thinking": []}, {"type": "text", "text": DAM}]}, DAM),
        ({"text": f"</think>{DAM}"}, DAM),
        ({"text": "<think>The dam"}, ""),
        ({"text": "The dam", "finish": "content_filter"}, ""),
        ({"text": "Sorry.", "message": {"refusal": "Sorry."}}, ""),
        ({"body": {"choices": []}}, ""),
        (bad_request("The prompt triggered the content management policy."), ""),
        (bad_request("This model's maximum context length is 16 tokens."), ""),
    ],
)
def test_only_a_whole_answer_counts(reply, text):
    with scripted(lambda _: reply) as server:
        chat = chat_for(server)
        assert chat.answers([QUESTION]) == [text]
    assert (chat.counts["answered"], chat.counts["unanswered"]) == (bool(text), not text)


@pytest.mark.parametrize(
    ("reply", "message", "requests"),
    [
        ({"body": {"error": {"code": 502, "message": "Provider is down"}}}, "Provider is down", 5),
        ({"body": {"error": {"code": 402, "message": "No credits"}}}, "No credits", 1),
        ({"body": {"error": "Unexpected endpoint"}}, "Unexpected endpoint", 5),
        ({"text": "The dam", "finish": "error"}, "ended with 'error'", 5),
        ({"body": {"status": "ok"}}, "OpenAI's protocol", 1),
        ({"body": "<html>"}, "OpenAI's protocol", 1),
    ],
)
def test_an_error_with_status_200_fails_the_run(reply, message, requests):
    with scripted(lambda _: reply) as server, pytest.raises(ChronoglotError, match=message):
        chat_for(server).answers([QUESTION])
    assert len(server.requests) == requests


def test_a_passing_error_with_status_200_is_outlasted():
    replies = iter([{"body": {"error": {"code": 429, "message": "Busy"}}}, DAM])
    with scripted(lambda _: next(replies)) as server:
        assert chat_for(server).answers([QUESTION]) == [DAM]
