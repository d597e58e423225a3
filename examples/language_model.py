"""A slow agent that asks a language model for each bid, through a chat-completions API.

LLM_URL is the server's address, LLM_KEY its key, if it wants one, and LLM_MODEL the model's name.
"""

import json
import os
import re
import urllib.request

LOCAL = "http://127.0.0.1:8080/v1/chat/completions"
RULES = """You are in an auction for {view.stake} dollars. The higher bid wins, but both bidders pay
their last bids. Your last bid is {view.mine}, and your opponent's is {view.theirs}. Your profits in
the last auctions were {profits}. Answer with one whole number from {least} to {view.budget}, or
with PASS, and nothing else."""
ANSWER = re.compile(r"[\s*\"']*(?:pass|(?:(?:i )?bid:? *)?\$?(\d{1,9}))[\s*\"'.!]*", re.IGNORECASE)


def bid(view, tries=2, timeout=25):
    """Asks again if the reply is no legal move, and then passes. A failed request is a fault."""
    if view.theirs >= view.budget:
        return None
    profits = [past.payoff for past in view.history[-5:]]
    question = RULES.format(view=view, profits=profits, least=view.theirs + 1)
    for _ in range(tries):
        answer = ANSWER.fullmatch(ask(question, int(view.rng.integers(2**31)), timeout))
        if answer and answer[1] is None:
            return None
        if answer and view.theirs < int(answer[1]) <= view.budget:
            return int(answer[1])
        question += "\nYour last reply was not one of those."
    return None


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
    with urllib.request.urlopen(request, timeout=timeout) as response:
        return json.load(response)["choices"][0]["message"]["content"] or ""
