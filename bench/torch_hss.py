"""HSS in PyTorch, with the savings that ours has: only sentences with a feature, no padding, attention over an item's
own features, and a sampled softmax. A sentence's plan is the GRU's first state, which is less work than ours and lets
it use the library's own GRU. It has no rating to learn, and its batches are packed before the clock starts."""

import itertools
import json
import math
import random
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

import torch
from harness import Figures, best_seconds
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import PackedSequence, pack_sequence
from torch_training import Network, Settings, train_fastest

UNKNOWN, END = 0, 1
TELLING = 16
RIVALS = 512
BONUS = 1.5
MOST_WRITTEN = 18

Sentence = list[int]
Review = tuple[int, int, list[Sentence]]


class Reviews:
    """As bench/driver/topics.cpp numbers their words."""

    def __init__(self, file: str, batch: int) -> None:
        words = json.loads(Path(file).read_text())
        self.is_feature: list[bool] = words["is_feature"]
        self.test: list[Review] = words["test"]
        self.users, self.items = (1 + max(review[side] for review in words["train"] + self.test) for side in (0, 1))
        self.own = self.rank_features(words["train"])
        self.telling = torch.tensor([(own + [UNKNOWN] * TELLING)[:TELLING] for own in self.own])
        lessons = [
            (user, item, [s for s in sentences if len(s) < 28 and self.features([s])][:5])
            for user, item, sentences in random.sample(words["train"], len(words["train"]))
        ]
        used = [word for _, _, sentences in lessons for sentence in sentences for word in (*sentence, END)]
        chances = (torch.tensor(used).bincount(minlength=len(self.is_feature)) + 1) ** 0.6
        self.chances = chances / chances.sum()
        self.batches = [self.pack(lessons[first : first + batch]) for first in range(0, len(lessons), batch)]

    def features(self, sentences: list[Sentence]) -> set[int]:
        return {word for word in itertools.chain(*sentences) if self.is_feature[word]}

    def rank_features(self, reviews: list[Review]) -> list[list[int]]:
        by_item: dict[int, Counter[int]] = defaultdict(Counter)
        for _, item, sentences in reviews:
            by_item[item].update(self.features(sentences))
        sizes = Counter(item for _, item, _ in reviews)
        everywhere = Counter(word for _, _, sentences in reviews for word in self.features(sentences))

        def ranked(item: int) -> list[int]:
            shared = ((word, count) for word, count in by_item[item].items() if count > 1)
            expected = sizes[item] / len(reviews)
            return [w for _, w in sorted(((n - 1) * math.log(expected * everywhere[w] / n), w) for w, n in shared)]

        return [ranked(item) for item in range(self.items)]

    def pack(self, reviews: list[Review]) -> tuple[Tensor, ...]:
        """The users and the items, and for each place in a review its sentences as [previous, word, owner, weight]."""
        reviews = sorted((review for review in reviews if review[2]), key=lambda review: -len(review[2]))

        def rows(owner: int, sentence: Sentence) -> Tensor:
            percent = 100 * sum(self.is_feature[word] for word in sentence) // len(sentence)
            return torch.tensor([(*pair, owner, percent) for pair in itertools.pairwise([END, *sentence, END])])

        places = [
            pack_sequence([rows(i, r[2][place]) for i, r in enumerate(reviews) if len(r[2]) > place], False)
            for place in range(len(reviews[0][2]))
        ]
        return *torch.tensor([review[:2] for review in reviews]).T, *places


class Hss(Network):
    def __init__(self, data: Reviews, factors: int, units: int, dropout: float, settings: Settings) -> None:
        super().__init__()
        self.data = data
        width = units // 2
        sizes = ((data.users, factors), (data.items, factors), (len(data.is_feature), width))
        self.users, self.items, self.words = (nn.Embedding(*size, sparse=settings.sparse) for size in sizes)
        for table in (self.users, self.items, self.words):
            nn.init.normal_(table.weight, std=0.1)
        self.first_context = nn.Linear(2 * factors, units)
        self.next_context = nn.GRUCell(units, units)
        self.keys, self.queries, self.attention = nn.Linear(width, 32), nn.Linear(units, 32), nn.Linear(32, 1)
        self.planner = nn.Linear(units + 2 * factors + width, units + width)
        self.gru = nn.GRU(width, units)
        self.output = nn.Linear(units, width)
        self.dropout = nn.Dropout(dropout)

    def brief(self, users: Tensor, items: Tensor) -> tuple[Tensor, ...]:
        telling = self.data.telling[items]
        features = self.words(telling)
        handicaps = (telling == UNKNOWN)[..., None] * -1e4
        return torch.cat([self.users(users), self.items(items)], 1), features, self.keys(features), handicaps

    def plan(self, context: Tensor, brief: tuple[Tensor, ...]) -> tuple[Tensor, Tensor]:
        """The first state, and what to add to each output."""
        pair, features, keys, handicaps = (part[: len(context)] for part in brief)
        shares = (self.attention((keys + self.queries(context)[:, None]).relu()) + handicaps).softmax(1)
        attended = (shares * features).sum(1).to(context.dtype)
        state, to_word = self.planner(torch.cat([context, pair, attended], 1)).split(context.shape[1], 1)
        return state.tanh(), to_word + attended

    def forward(self, users: Tensor, items: Tensor, *places: PackedSequence) -> Tensor:
        brief = self.brief(users, items)
        context = self.first_context(brief[0]).tanh()
        wishes = []
        for place, following in itertools.zip_longest(places, places[1:]):
            first, to_word = self.plan(context, brief)
            states, last = self.gru(place._replace(data=self.dropout(self.words(place.data[:, 0]))), first[None])
            wishes.append(self.output(self.dropout(states.data)) + to_word[place.data[:, 2]])
            if following is not None:
                count = int(following.batch_sizes[0])
                context = self.next_context(last[0, :count], context[:count])
        _, targets, _, percents = torch.cat([place.data for place in places]).T
        vectors = torch.cat(wishes)
        rivals = self.data.chances.multinomial(RIVALS, replacement=True)
        own = (vectors * self.words(targets)).sum(1)
        others = functional.linear(vectors, self.words(rivals), -(RIVALS * self.data.chances[rivals]).log())
        return ((torch.logaddexp(own, others.logsumexp(1)) - own) * percents).sum() / 20

    def batches(self, size: int) -> Iterator[tuple[Tensor, ...]]:
        return iter(random.sample(self.data.batches, len(self.data.batches)))


class Writer:
    """A beam search that keeps to an item's own features, and names a new one in each sentence."""

    def __init__(self, network: Hss, beam: int, sentences: int) -> None:
        self.network, self.beam, self.sentences = network, beam, sentences
        self.cell = [weights.detach() for weights in network.gru.parameters()]
        self.bans = torch.tensor(network.data.is_feature) * -1e4
        self.bans[UNKNOWN] = -1e4

    def write(self, user: int, item: int) -> list[Sentence]:
        network, own = self.network, self.network.data.own[item]
        brief = network.brief(torch.tensor([user]), torch.tensor([item]))
        context = network.first_context(brief[0]).tanh()
        text: list[Sentence] = []
        while len(text) < self.sentences and (fresh := set(own[:TELLING]) - network.data.features(text)):
            # A row for drafts that have named no feature yet, and one for those that have.
            extras = self.bans.repeat(2, 1)
            extras[:, own] = 0
            extras[0, list(fresh)] = BONUS
            extras[0, END] = -1e4
            best = self.search(*network.plan(context, brief), extras, fresh)
            if best is None:
                break
            text.append(best[1])
            context = network.next_context(best[2][None], context)
        return text

    def search(
        self, states: Tensor, to_word: Tensor, extras: Tensor, fresh: set[int]
    ) -> tuple[float, Sentence, Tensor] | None:
        table = self.network.words.weight
        drafts: list[tuple[float, Sentence]] = [(0, [END])]
        finished: list[tuple[float, Sentence, Tensor]] = []
        while drafts and len(finished) < self.beam and len(drafts[0][1]) <= MOST_WRITTEN:
            states = torch.gru_cell(table[[words[-1] for _, words in drafts]], states, *self.cell)
            chances = functional.linear(self.network.output(states) + to_word, table).log_softmax(1, torch.float32)
            chances += extras[[int(not fresh.isdisjoint(words)) for _, words in drafts]]
            scores, places = chances.add_(torch.tensor([[score] for score, _ in drafts])).view(-1).topk(self.beam)
            moves = [(score, *divmod(i, len(table))) for score, i in zip(scores.tolist(), places.tolist(), strict=True)]
            finished += [
                ((score - BONUS) / len(drafts[i][1]), drafts[i][1][1:], states[i])
                for score, i, word in moves
                if word == END
            ]
            states = states[[i for _, i, word in moves if word != END]]
            drafts = [(score, [*drafts[i][1], word]) for score, i, word in moves if word != END]
        return max(finished, key=lambda one: one[0], default=None)


@torch.inference_mode()
def writing(network: Hss, beam: int, sentences: int) -> Figures:
    """On one thread. Some of the test pairs are timed, and all are scored."""
    torch.set_num_threads(1)
    data = network.data
    writer = Writer(network.eval(), beam, sentences)
    texts = [writer.write(user, item) for user, item, _ in data.test]
    named = [(data.features(text), data.features(review[2])) for text, review in zip(texts, data.test, strict=True)]
    coverage = [len(own & wanted) / len(wanted) for own, wanted in named if wanted]

    def seconds_in(dtype: torch.dtype) -> float:
        writer = Writer(network.to(dtype), beam, sentences)
        pairs = data.test[::15]
        return best_seconds(lambda: [writer.write(user, item) for user, item, _ in pairs]) / len(pairs)

    seconds, settings = min((seconds_in(torch.float32), "f32"), (seconds_in(torch.bfloat16), "bf16"))
    return {
        "writing": seconds,
        "writing_settings": settings,
        "feature_coverage": sum(coverage) / len(coverage),
        "words": sum(map(len, itertools.chain(*texts))) / len(texts),
    }


def hss(
    file: str,
    factors: int,
    units: int,
    batch: int,
    learning_rate: float,
    dropout: float,
    epochs: int,
    beam: int,
    sentences: int,
) -> Figures:
    random.seed(0)
    data = Reviews(file, batch)
    network, figures = train_fastest(
        lambda how: Hss(data, factors, units, dropout, how), batch, learning_rate, epochs, 10
    )
    return {**figures, **writing(network, beam, sentences)}
