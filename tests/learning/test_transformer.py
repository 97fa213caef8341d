import json
from pathlib import Path

import numpy as np
import pytest

from outflank.agents.transformer import SHIPPED_MODEL, load_model
from outflank.games.reversi import Game, transcript
from outflank.games.reversi.records.files import EXTENSIONS, read_games
from outflank.learning import checkpoints
from outflank.learning.findings import Reporter
from outflank.learning.transformer.corpus import read_corpus
from outflank.learning.transformer.loading import open_model
from outflank.learning.transformer.sampling import Sampling, sample_games
from outflank.learning.transformer.vocabulary import REVERSI
from tests.learning.support import interrupting_at
from tests.support import DATA, needs_data, needs_module, outflank, outflank_json, random_game, refusal, write

needs_torch = needs_module("transformers")


def games_file(count=120):
    return Path(write("games.txt", "\n".join(random_game(seed).transcript for seed in range(count))))


def sampled(model, games=3, **options):
    return [
        sample.moves
        for sample in sample_games(open_model(Path(model)), games, Sampling(1, **options), lambda done: None)
    ]


@pytest.mark.slow
def test_generated_games_are_legal_seeded_and_go_on_from_the_opening():
    for name, seed in (("a.sgf", 1), ("b.txt", 1), ("c.txt", 2)):
        outflank("generate", "-o", name, "--games", 4, "--seed", seed, "--opening", "C4 e3")
    first, again, other = (
        [record.moves for record in read_games(Path(name))] for name in ("a.sgf", "b.txt", "c.txt")
    )
    assert first == again != other
    assert [(Game(moves=moves).is_over, transcript(moves[:2])) for moves in first] == [(True, "c4e3")] * 4
    assert "move 2 of the opening" in refusal("generate", "-o", "d.txt", "--opening", "f5a1")


@pytest.mark.parametrize("extension", EXTENSIONS)
def test_raw_games_are_written_as_they_came(extension):
    done = outflank("generate", "-o", f"raw{extension}", "--games", 2, "--raw", "--temperature", 3)
    assert "Wrote 2 games" in done.stderr and "legal in 0 of them" in done.stderr


def test_the_shipped_model_is_small_and_says_where_it_came_from():
    recipe = load_model(SHIPPED_MODEL)[0].recipe
    assert SHIPPED_MODEL.stat().st_size <= 6_000_000
    assert "WTHOR" in recipe["credit"] and recipe["command"].startswith("outflank train transformer")


@pytest.mark.slow
@needs_data
def test_the_shipped_model_is_not_broken():
    """The marks are far below its figures, so that no model is chosen to pass them."""
    findings = outflank_json("study", "transformer", *(DATA / "wthor").glob("*.wtb"), "--games", 30)
    held_out, on_random = findings["first_choices"]
    assert held_out["legal"] >= 0.85 and held_out["played"] >= 0.4 > on_random["played"]
    assert findings["samples"][0]["legal_moves"] >= 0.85


def test_no_game_is_in_two_splits():
    games = [tuple(random_game(seed).moves) for seed in range(300)]
    write(
        "turned.txt",
        "\n".join(
            transcript(symmetry[move] for move in game) for game in games for symmetry in REVERSI.symmetries
        ),
    )
    corpus, fewer = read_corpus([Path("turned.txt")], print), read_corpus([games_file(200)], print)
    splits = [
        set(map(REVERSI.canonical, split)) for split in (corpus.training, corpus.validation, corpus.test)
    ]
    assert all(splits) and sum(map(len, splits)) == len(set.union(*splits)) == 300
    for split, smaller in zip(splits, (fewer.training, fewer.validation, fewer.test), strict=True):
        assert set(map(REVERSI.canonical, smaller)) <= split


def test_a_model_that_learned_from_the_test_games_is_not_measured_on_them():
    assert "without a test split" in refusal("study", "transformer", games_file(), "--split", "test")


@pytest.mark.slow
@needs_torch
def test_numpy_gives_pytorchs_logits():
    import torch
    from safetensors.torch import load_file

    from outflank.learning.transformer.training import new_network

    header, network = load_model(SHIPPED_MODEL)
    model = new_network(header.architecture).cpu().eval()
    model.transformer.load_state_dict(load_file(SHIPPED_MODEL))
    tokens, memory = np.array([[64, *random_game(seed).moves[:50]] for seed in range(3)]), {}
    expected = model(torch.tensor(tokens)).logits.detach().numpy()
    in_parts = np.concatenate(
        [network.logits(part, memory) for part in np.split(tokens, [7, 8], axis=1)], axis=1
    )
    for found in (network.logits(tokens), in_parts):
        np.testing.assert_allclose(found, expected, atol=1e-3)


@pytest.mark.slow
@needs_torch
def test_a_tiny_model_learns_and_resumes_exactly(monkeypatch):
    from outflank.learning.transformer.training import Settings, train

    monkeypatch.setattr(checkpoints.Checkpoint, "is_due", True)
    settings, files = Settings(30, 8, 0.01, 0.2, 1, None, 1, 16, 2), [games_file()]
    curve = train(settings, files, Path("unbroken"), "", Reporter())
    with pytest.raises(KeyboardInterrupt):
        train(settings, files, Path("resumed"), "", interrupting_at(13))
    assert train(settings, files, Path("resumed"), "", Reporter()) == curve
    assert curve[-1]["held_out_loss"] < curve[0]["held_out_loss"] - 0.05
    assert all(Game(moves=moves).is_over for moves in sampled("resumed"))
    further = train(
        Settings(30, 8, 0.01, 0, 2, start_from=Path("resumed")), files, Path("further"), "", Reporter()
    )
    assert further[0]["held_out_loss"] == pytest.approx(curve[-1]["held_out_loss"], abs=0.01)


@needs_torch
def test_a_pretrained_folder_is_fine_tuned_on_sgf_text():
    from tokenizers.pre_tokenizers import ByteLevel
    from transformers import GPT2Config, GPT2LMHeadModel

    from outflank.learning.transformer.training import Settings, train

    vocabulary = [*sorted(ByteLevel.alphabet()), "<|endoftext|>"]
    GPT2LMHeadModel(
        GPT2Config(vocab_size=257, n_positions=512, n_embd=16, n_layer=1, n_head=2)
    ).save_pretrained("base")
    write("base/vocab.json", json.dumps({token: number for number, token in enumerate(vocabulary)}))
    write("base/merges.txt", "#version: 0.2\n")
    curve = train(Settings(10, 2, 0.01, 0, 1, "base"), [games_file(20)], Path("tuned"), "", Reporter())
    assert curve[-1]["held_out_loss"] < curve[0]["held_out_loss"] - 0.5
    assert all(
        len(moves) > 40 and REVERSI.legal_length(moves)[0] == len(moves) for moves in sampled("tuned", 2)
    )
    assert sampled("tuned", 1, opening=(37,), is_raw=True)[0][0] == 37
