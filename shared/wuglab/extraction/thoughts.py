"""Takes out of a response what is not addressed to the reader."""

import re

_THOUGHT = r"(?:think|thinking|thought|reasoning|analysis|scratchpad|reflection)"
# Some chat templates open the thought in the prompt, so a response may hold only its end.
_THOUGHT_END = re.compile(
    rf"</{_THOUGHT}>|\[/THINK\]|◁/think▷|<\|channel\|>final<\|message\|>|assistantfinal", re.I
)
_THOUGHT_START = re.compile(rf"<{_THOUGHT}>|\[THINK\]|◁think▷|<\|channel\|>analysis", re.I)
_END_OF_TURN = re.compile(r"<\|(?:im_end|eot_id|endoftext|end|return)\|>|</s>|<end_of_turn>|<eos>")


def without_thoughts(response: str) -> str:
    if not any(sign in response for sign in ("<", "[", "◁", "assistantfinal")):
        return response
    *thoughts, said = _THOUGHT_END.split(response)
    if thoughts and not said.strip() and (start := _THOUGHT_START.search(thoughts[0])):
        return thoughts[0][: start.start()]
    return _END_OF_TURN.split(_THOUGHT_START.split(said, maxsplit=1)[0], maxsplit=1)[0]
