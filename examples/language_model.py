"""A slow agent that asks a language model for each bid, through a chat-completions API.

LLM_URL is the server's address, LLM_KEY its key, if it wants one, and LLM_MODEL the model's name.
"""

import json
import os
import re
import urllib.request
from http.client import HTTPException

import outbid

LOCAL = "http://127.0.0.1:8080/v1/chat/completions"
RULES = """You are player {view.player} in an auction for {view.stake} dollars. The top bid wins,
but the runner-up pays its last bid too. The moves so far: {moves}. Your profits in the last
auctions were {profits}. Answer with one whole number from {least} to {view.budget}, or with PASS,
and nothing else."""
ANSWER = re.compile(r"[\s*\"']*(?:pass|(?:(?:i )?bid:? *)?\$?(\d{1,9}))[\s*\"'.!]*", re.IGNORECASE)


def bid(view, timeout=25):
    """A reply that is no move is returned as it is, and Outbid counts it as an illegal one."""
    moves = "; ".join(f"player {move.player}: {move.bid or 'pass'}" for move in view.bids)
    profits = [past.payoff for past in view.history[-5:]]
    question = RULES.format(
        view=view, moves=moves or "none", profits=profits, least=view.theirs + 1
    )
    reply = ask(question, int(view.rng.integers(2**31)), timeout)
    view.note(reply)
    if answer := ANSWER.fullmatch(reply):
        return answer[1] and int(answer[1])
    return reply


def ask(question, seed, timeout):
    body = {
        "model": os.environ.get("LLM_MODEL", "default"),
        "messages": [{"role": "user", "content": question}],
        "temperature": 0,
        "seed": seed,
    }
    request = urllib.request.Request(
        os.environ.get("LLM_URL", LOCAL),
        json.dumps(body).encode(),
        {"Content-Type": "application/json"},
    )
    if key := os.environ.get("LLM_KEY"):
        request.add_unredirected_header("Authorization", f"Bearer {key}")
    try:
        with urllib.request.urlopen(request, timeout=timeout) as response:
            return json.load(response)["choices"][0]["message"]["content"] or ""
    except (OSError, HTTPException, ValueError, LookupError) as error:
        # A wrong key or address is no passing trouble.
        if getattr(error, "code", None) in (400, 401, 403, 404):
            raise
        raise outbid.Unavailable(str(error)) from error
