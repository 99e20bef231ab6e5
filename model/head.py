"""The node head: passes messages over a skeleton, and says where it is cut and what each part is."""

import torch
from torch import Tensor, nn

from .features import FEATURES, OUTPUTS

_RELATIVES = 6  # the columns of `links` before the subtree's end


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
        # Subtrees are runs of rows, so a running sum gives all their means.
        running, end = torch.cat([nothing, message.cumsum(0)]), links[:, _RELATIVES]
        count = end - torch.arange(x.shape[0], device=x.device)
        subtree = (running.index_select(0, end) - running[:-1]) / count[:, None]
        return x + self.update(torch.cat([own, relatives.reshape(x.shape[0], -1), subtree], 1))


class Member(nn.Module):
    def __init__(self, vocabulary: int, width: int, layers: int, dropout: float) -> None:
        super().__init__()
        self.tokens = nn.Embedding(vocabulary + 1, width // 2, padding_idx=0)
        with torch.no_grad():
            self.tokens.weight *= 0.05
        self.read = nn.Sequential(
            nn.Linear(FEATURES + width // 2, 2 * width), nn.ReLU(), nn.Linear(2 * width, width)
        )
        self.layers = nn.ModuleList(TreeLayer(width, dropout) for _ in range(layers))
        self.write = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, OUTPUTS))

    def forward(self, features: Tensor, tokens: Tensor, links: Tensor) -> Tensor:
        x = self.read(torch.cat([features, self.tokens(tokens).sum(1)], 1)).float()
        for layer in self.layers:
            x = layer(x, links)
        return self.write(x)


class NodeHead(nn.Module):
    """Several small networks side by side: with few labelled pages, their mean beats one large one."""

    def __init__(self, vocabulary: int, width: int, layers: int, members: int, dropout: float = 0) -> None:
        super().__init__()
        self.members = nn.ModuleList(Member(vocabulary, width, layers, dropout) for _ in range(members))

    def forward(self, features: Tensor, tokens: Tensor, links: Tensor) -> Tensor:
        """[N, FEATURES], [N, TOKEN_SLOTS] and [N, 7], for trees in a row, to [members, N, OUTPUTS]."""
        return torch.stack([member(features, tokens, links) for member in self.members])
