"""The node head: passes messages over a skeleton, and says where it is cut and what each part is."""

import torch
from torch import Tensor, nn

from .columns import Columns
from .declaration import Declaration

_RELATIVES = 7  # the columns of `links` before the subtree's end


def _subtree_means(values: Tensor, links: Tensor) -> Tensor:
    """Subtrees are runs of rows, so a running sum gives all their means."""
    running, end = torch.cat([torch.zeros_like(values[:1]), values.cumsum(0)]), links[:, _RELATIVES]
    count = end - torch.arange(values.shape[0], device=values.device)
    return (running.index_select(0, end) - running[:-1]) / count[:, None]


class TreeLayer(nn.Module):
    """Each node hears its relatives and the mean of its subtree, so the root speaks for the whole page."""

    def __init__(self, width: int, dropout: float) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.message = nn.Linear(width, width // 2)
        self.update = nn.Sequential(
            nn.Linear(width + (_RELATIVES + 1) * (width // 2), 3 * width // 2),
            nn.ReLU(),
            nn.Linear(3 * width // 2, width),
            nn.Dropout(dropout),
        )

    def forward(self, x: Tensor, links: Tensor) -> Tensor:
        own = self.norm(x)
        message = self.message(own).float()
        nothing = torch.zeros_like(message[:1])
        relatives = torch.cat([nothing, message]).index_select(0, links[:, :_RELATIVES].flatten() + 1)
        heard = [own, relatives.reshape(x.shape[0], -1), _subtree_means(message, links)]
        return x + self.update(torch.cat(heard, 1))


class Member(nn.Module):
    def __init__(self, declared: Declaration, width: int, layers: int, dropout: float) -> None:
        super().__init__()
        features, outputs = Columns(declared.features), Columns(declared.outputs)
        self.fineness = features["fineness"]
        self.anchors = slice(features["anchors.distance"].start, features["anchors.column_support"].stop)
        self.tokens = nn.Embedding(len(declared.vocabulary) + 1, width // 2, padding_idx=0)
        with torch.no_grad():
            self.tokens.weight *= 0.05
        self.read = nn.Sequential(
            nn.Linear(features.count + width // 2, 2 * width), nn.ReLU(), nn.Linear(2 * width, width)
        )
        self.layers = nn.ModuleList(TreeLayer(width, dropout) for _ in range(layers))
        self.style_shift = nn.Parameter(torch.zeros(width))
        self.norm = nn.LayerNorm(width)
        plain = outputs["anchor_odds"].start
        self.write, self.style_write = (nn.Linear(width, plain) for _ in range(2))
        self.sides = nn.Sequential(
            nn.Linear(width + self.anchors.stop - self.anchors.start, 2 * width),
            nn.ReLU(),
            nn.Linear(2 * width, outputs.count - plain),
        )

    def forward(self, features: Tensor, tokens: Tensor, links: Tensor) -> Tensor:
        fineness = features[:, self.fineness]
        x = (
            self.read(torch.cat([features, self.tokens(tokens).sum(1)], 1)).float()
            + fineness * self.style_shift
        )
        for layer in self.layers:
            x = layer(x, links)
        x = self.norm(x)
        sides = self.sides(torch.cat([x, features[:, self.anchors]], 1))
        return torch.cat([self.write(x) + fineness * self.style_write(x), sides], 1)


class NodeHead(nn.Module):
    """Several small networks side by side: with few labelled pages, their mean beats one large one."""

    def __init__(
        self, declared: Declaration, width: int, layers: int, members: int, dropout: float = 0
    ) -> None:
        super().__init__()
        self.members = nn.ModuleList(Member(declared, width, layers, dropout) for _ in range(members))

    def forward(self, features: Tensor, tokens: Tensor, links: Tensor) -> Tensor:
        """[N, features], [N, TOKEN_SLOTS] and [N, 8], for trees in a row, to [members, N, outputs]."""
        return torch.stack([member(features, tokens, links) for member in self.members])
