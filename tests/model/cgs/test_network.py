import dataclasses

import numpy as np
import pytest
import torch
from support.cgs import random_model

from chronoglot.model.cgs.encoder_input import Example
from chronoglot.model.cgs.graph_encoder import GraphAttention
from chronoglot.model.cgs.layers import Attention, positional_encoding
from chronoglot.model.cgs.network import Network
from chronoglot.model.cgs.vocabulary import BEGIN
from chronoglot.schemas.checkpoints import SIZES, VARIANTS

PREFIX = torch.tensor([[BEGIN, 9, 20, 31]])


@pytest.fixture(autouse=True)
def no_gradients():
    with torch.no_grad():
        yield


def softmax(scores):
    return np.exp(scores) / np.exp(scores).sum()


def forward(network, sources, prefix=PREFIX):
    encoding = network.encode(sources)
    states = network.embed(prefix.expand(len(sources), -1))
    hidden, alpha = network.decoder(
        states, network.decoder.remember(encoding.graph, encoding.tokens)
    )
    return network.distribution(hidden, alpha, encoding.translations), hidden, alpha, encoding


@pytest.mark.parametrize("last", [False, True])
def test_graph_attention_follows_equations_2_to_5(last):
    torch.manual_seed(0)
    layer, vertices = GraphAttention(6, 4, heads=3, last=last), torch.randn(4, 6)
    neighbours = [[0, 1, 2], [0, 1], [0, 2], [3]]
    adjacent = torch.tensor([[j in row for j in range(4)] for row in neighbours])

    h, expected = vertices.numpy(), []
    for i, row in enumerate(neighbours):
        heads = []
        for w, a in zip(
            np.split(layer.transform.weight.numpy(), 3), layer.attend.numpy(), strict=True
        ):
            e = np.array([a @ np.concatenate([w @ h[i], w @ h[j]]) for j in row])
            alpha = softmax(np.where(e > 0, e, 0.2 * e))
            heads.append(sum(share * w @ h[j] for share, j in zip(alpha, row, strict=True)))
        joined = np.mean(heads, axis=0) if last else np.concatenate(heads)
        expected.append(np.where(joined > 0, joined, np.expm1(joined)))

    np.testing.assert_allclose(layer(vertices[None], adjacent[None])[0], expected, atol=1e-5)


def test_attention_and_alpha_agree_with_torch_multihead_attention():
    torch.manual_seed(0)
    ours, theirs = (
        Attention(SIZES["small"][0]),
        torch.nn.MultiheadAttention(128, 4, batch_first=True),
    )
    theirs.in_proj_weight[:] = torch.cat([ours.query.weight, ours.key.weight, ours.value.weight])
    theirs.in_proj_bias[:] = torch.cat([ours.query.bias, torch.zeros(128), ours.value.bias])
    theirs.out_proj.load_state_dict(ours.output.state_dict())
    queries, memory = torch.randn(2, 3, 128), torch.randn(2, 5, 128)
    present = torch.arange(5) < torch.tensor([[5], [2]])

    expected = theirs(queries, memory, memory, key_padding_mask=~present)
    torch.testing.assert_close(ours.with_weights(queries, ours.project(memory, present)), expected)
    torch.testing.assert_close(ours(queries, ours.project(memory, present)), expected[0])


def test_positional_encoding():
    expected = [np.sin(3), np.cos(3), np.sin(0.03), np.cos(0.03)]
    np.testing.assert_allclose(positional_encoding(4, 4)[3], expected, atol=1e-6)


@pytest.mark.parametrize("variant", ["cgs", "cgs-c", "ats-ne", "ats-a"])
def test_mixture_follows_equations_9_and_10(variant):
    network, sources = random_model(variant)
    found, hidden, alpha, encoding = forward(network, sources[:1])
    w = {name: x.numpy().astype(float) for name, x in network.state_dict().items()}
    words = w["embedding.weight"]

    translation = np.zeros((len(sources[0].tokens), len(words)))
    for i, token in enumerate(sources[0].tokens):
        listed = w["chances"][token] > 0
        candidates, chances = (
            w["candidates"][token][listed].astype(int),
            w["chances"][token][listed],
        )
        if variant == "ats-a":
            query = w["adapt.weight"] @ encoding.tokens.states[0, i].numpy()
            chances = softmax(words[candidates] @ query)
        np.add.at(translation[i], candidates, chances)

    for place, h in enumerate(hidden[0].numpy()):
        inner = w["gate.0.weight"] @ h + w["gate.0.bias"]
        gate = 1 / (1 + np.exp(-(w["gate.1.weight"] @ inner + w["gate.1.bias"])))
        neural = softmax(words @ h + w["output_bias"])
        expected = gate * (alpha[0, place].numpy() @ translation) + (1 - gate) * neural
        np.testing.assert_allclose(found[0, place], expected, atol=1e-5)


@pytest.mark.parametrize("norm_first", [False, True])
@pytest.mark.parametrize("variant", VARIANTS)
def test_padding_and_batch_company_change_nothing(variant, norm_first):
    network, sources = random_model(variant, norm_first=norm_first, graph_layers=2)
    together = forward(network, sources)[0]
    torch.testing.assert_close(together.sum(-1), torch.ones(len(sources), 4))
    for source, row in zip(sources, together, strict=True):
        torch.testing.assert_close(forward(network, [source])[0][0], row)
    assert not torch.allclose(together[0], together[1], atol=1e-5)


@pytest.mark.parametrize("variant", VARIANTS)
def test_the_training_loss_is_the_mixture_at_the_true_tokens(variant):
    network, sources = random_model(variant)
    sources = sources[:2]
    translatable = network.candidates[sources[0].tokens[0], 0] if hasattr(network, "gate") else 7
    summaries = [np.array([9, translatable, 20, 3]), np.array([11, 3])]
    expected = []
    for source, summary in zip(sources, summaries, strict=True):
        chances = forward(network, [source], torch.tensor([[BEGIN, *summary[:-1]]]))[0][0]
        expected += chances[range(len(summary)), summary].log().tolist()
    found = network.likelihoods(list(map(Example, sources, summaries)))
    np.testing.assert_allclose(found, expected, atol=1e-4)


@pytest.mark.parametrize(
    ("variant", "uses_tokens", "uses_edges"),
    [("cgs", True, True), ("cgs-c", True, False), ("cgs-g", False, True), ("tncls", True, False)],
)
def test_each_variant_sees_only_its_own_input(variant, uses_tokens, uses_edges):
    network, (source, *_) = random_model(variant)
    before = forward(network, [source])[0]
    other_tokens = dataclasses.replace(source, tokens=source.tokens[::-1] // 2 + 4)
    other_edges = dataclasses.replace(source, adjacent=~source.adjacent | np.eye(3, dtype=bool))
    assert torch.equal(forward(network, [other_tokens])[0], before) != uses_tokens
    assert torch.equal(forward(network, [other_edges])[0], before) != uses_edges


def test_the_papers_configuration():
    network = Network(dataclasses.replace(SIZES["paper"][0], vocabulary=50))
    layers = network.token_encoder.layers, network.decoder.layers, network.graph_encoder.layers
    assert list(map(len, layers)) == [6, 6, 1]
    assert network.decoder.layers[0].feed_forward[0].weight.shape == (2048, 512)
    assert (layers[1][0].graph_attention.heads, layers[2][0].heads) == (8, 3)
