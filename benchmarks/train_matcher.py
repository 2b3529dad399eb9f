"""Rebuilds the matcher's shipped weights from the labels of the topics not set aside: `train_matcher.py WORKSPACE`."""

import sys

import numpy as np
import torch
from safetensors.torch import save_file
from same_event_labels import labels
from sklearn.model_selection import GroupKFold
from torch import nn

from tls_assets.files import digest, user_cache
from tls_assets.metrics.audit import auc, best_threshold, classification
from tls_assets.metrics.matcher.engine import precision
from tls_assets.metrics.matcher.features import PairEncoder
from tls_assets.metrics.matcher.head import POOLING, SHIPPED_HEAD, Head, features_revision, fingerprint
from tls_assets.metrics.matcher.pooling import Pooling
from tls_assets.output import table_text
from tls_assets.progress import bar
from tls_assets.warehouse.workspace import Workspace

EPOCHS, BATCH, RATE, DECAY, TOKENS_DROPPED, FOLDS = 4, 32, 1e-3, 0.3, 0.1, 3


def encoded(pairs):
    """The encoder's states, 3 GB in all, which are kept in the user's cache."""
    encoder, folder = PairEncoder(precision()), user_cache() / "matcher" / f"states-{precision()}"
    folder.mkdir(parents=True, exist_ok=True)
    tokens = [encoder.tokens(pair.texts[:3]) for pair in pairs]
    paths = [folder / f"{digest(each)}.npy" for each in tokens]
    missing = {path: pair.texts[:3] for path, pair in zip(paths, pairs, strict=True) if not path.exists()}
    with bar("encoding", len(missing), "pair") as progress:
        for path, states in zip(missing, encoder.states(list(missing.values())), strict=True):
            np.save(path, torch.cat(states).half().cpu().numpy())
            progress.update()
    return [torch.from_numpy(np.load(path)).split(list(map(len, own))) for path, own in zip(paths, tokens, strict=True)]


def thinned(side):
    kept = torch.rand(len(side)) > TOKENS_DROPPED
    return side[kept] if kept.any() else side


def trained(states, same):
    torch.manual_seed(0)
    pooling = Pooling(states[0][0].shape[1])
    sample = torch.cat([side for pair in states[:: len(states) // 300] for side in pair]).float()
    pooling.mean, pooling.spread = sample.mean(0), sample.std(0)
    network = nn.Sequential(pooling, nn.Linear(pooling(states[:1]).shape[1], 1))
    batches = [batch for _ in range(EPOCHS) for batch in torch.randperm(len(states)).split(BATCH)]
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=DECAY)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, RATE, total_steps=len(batches), pct_start=0.15)
    for batch in batches:
        logits = network([tuple(map(thinned, states[n])) for n in batch])[:, 0]
        optimizer.zero_grad()
        nn.functional.binary_cross_entropy_with_logits(logits, torch.tensor(same[batch.numpy()]).float()).backward()
        optimizer.step()
        schedule.step()
    return network.eval().requires_grad_(False)


if __name__ == "__main__":
    pairs = [pair for pair in labels(Workspace(sys.argv[1]), set_aside=False) if pair.second in (None, pair.same)]
    states, same, kinds = encoded(pairs), np.array([p.same for p in pairs]), np.array([p.kind for p in pairs])
    unseen = np.zeros(len(pairs))
    for fitted, left_out in GroupKFold(FOLDS).split(pairs, groups=[pair.topic for pair in pairs]):
        network = trained([states[n] for n in fitted], same[fitted])
        unseen[left_out] = [network([states[n]]).sigmoid().item() for n in left_out]
    threshold = round(best_threshold(same, unseen), 2)
    groups = {"all": kinds == kinds} | {kind: kinds == kind for kind in sorted(set(kinds))}
    rows = [
        [name, own.sum(), *classification(same[own], unseen[own] >= threshold).values(), auc(same[own], unseen[own])]
        for name, own in groups.items()
    ]
    print(table_text([f"by {FOLDS} folds, threshold {threshold}", "pairs", "accuracy", "P", "R", "F1", "AUC"], rows))

    pooling, last = trained(states, same)
    save_file({name: weights.half() for name, weights in pooling.state_dict().items()}, POOLING)
    head = Head(
        features=features_revision(),
        threshold=threshold,
        bias=round(last.bias.item(), 6),
        weights=[round(weight, 6) for weight in last.weight[0].tolist()],
        references=sorted({fingerprint(pair.reference) for pair in pairs}),
    )
    SHIPPED_HEAD.write_text(head.model_dump_json())
