"""Live studies. To follow one question from `ask` to the result, read:

- `study.py`, the public calls;
- `scheduling.py`, which picks the question, and `reservations.py`, which keeps it for one voter;
- `answers.py`, which writes its answer to the file that `schema.py` describes;
- `replay.py`, which plays the file through the algorithm, and `tally.py`, which counts the votes.

A *source* is a person or an input, and it serves one *bet*. Under `Survey` a bet is a whole round,
called a sheet. Under any other algorithm it is one question.
"""
