"""Trains one yoyodyne model, in yoyodyne's own environment. neural_peer.py starts it.

After each epoch it prints the seconds since it was imported and the accuracy on the tuning set.
"""

import json
import sys
import time

from lightning import pytorch
from yoyodyne.cli.main import python_interface


class Stopwatch(pytorch.Callback):
    def __init__(self, target: float, limit: float) -> None:
        self.target, self.limit = target, limit
        self.started = time.perf_counter()

    def on_validation_start(self, trainer: pytorch.Trainer, model: pytorch.LightningModule) -> None:
        # With teacher forcing, the transducer would be scored on the expert's actions and not on its own.
        model.teacher_forcing = not hasattr(model, "expert")

    def on_validation_end(self, trainer: pytorch.Trainer, model: pytorch.LightningModule) -> None:
        model.teacher_forcing = True
        seconds = time.perf_counter() - self.started
        accuracy = float(trainer.callback_metrics["val_accuracy"])
        print("epoch", json.dumps([round(seconds, 1), round(accuracy, 4)]), flush=True)
        trainer.should_stop = accuracy >= self.target - 1e-6 or seconds > self.limit


if __name__ == "__main__":
    python_interface(["fit", "--config", sys.argv.pop()])
