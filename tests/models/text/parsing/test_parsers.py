import json
import shutil

import pytest
import torch

from factmill.conf.errors import UnreachableError, UsageError
from factmill.models.text.parsing import find_parser
from factmill.models.text.parsing.folder import bundle_parser, bundled_parser, keep_parser
from factmill.models.text.parsing.tree import names, path_to_root

WORDS = [
    ("Ada", "PROPN", 2, "nsubj", "S-PERSON"),
    ("left", "VERB", 0, "root", "O"),
    ("Ely", "PROPN", 2, "obj", "S-GPE"),
]


@pytest.fixture(scope="module")
def stanza_folder(tmp_path_factory):
    """Models in Stanza's own layout, which its own trainers fit to one sentence."""
    pytest.importorskip("stanza")
    from stanza.models import ner_tagger, parser, tagger, tokenizer

    data, folder = tmp_path_factory.mktemp("treebank"), tmp_path_factory.mktemp("stanza")
    lines = [
        f"{n}\t{w}\t{w}\t{tag}\t{tag}\t_\t{head}\t{rel}\t_\t_\n" for n, (w, tag, head, rel, _) in enumerate(WORDS, 1)
    ]
    files = {
        "conllu": f"# text = Ada left Ely\n{''.join(lines)}\n" * 8,
        "txt": "Ada left Ely\n\n" * 8,
        "labels": "001000010002\n\n" * 8,
        "mwt": "[]",
        "json": json.dumps([[{"text": word[0], "ner": word[4]} for word in WORDS]] * 8),
    }
    for name, text in files.items():
        (data / name).write_text(text)
    trees = (
        f"--train_file {data}/conllu --eval_file {data}/conllu --no_pretrain --no_char --hidden_dim 8 --num_layers 1"
    )
    trees += " --word_emb_dim 8 --tag_emb_dim 8 --deep_biaff_hidden_dim 8 --word_dropout 0 --lr 0.03"
    trainers = {
        "tokenize": (
            tokenizer,
            f"--txt_file {data}/txt --label_file {data}/labels --dev_txt_file {data}/txt "
            f"--dev_label_file {data}/labels --dev_conll_gold {data}/conllu --mwt_json_file {data}/mwt "
            f"--conll_file {data}/out --max_seqlen 16 --lang en --hidden_dim 8 --batch_size 4 --lr0 0.03 "
            "--unit_dropout 0 --steps 40 --eval_steps 40",
        ),
        "pos": (tagger, f"{trees} --max_steps 30 --eval_interval 30"),
        "depparse": (parser, f"{trees} --max_steps 30 --eval_interval 30 --optim adam"),
        "ner": (
            ner_tagger,
            f"--train_file {data}/json --eval_file {data}/json --no_pretrain --no_char --hidden_dim 8 --word_emb_dim 8 "
            "--word_dropout 0 --optim adam --lr 0.05 --max_steps 30 --eval_interval 30",
        ),
    }
    for step, (trainer, options) in trainers.items():
        common = f"--shorthand en_tiny --cpu --dropout 0 --save_dir {folder}/en/{step} --save_name tiny.pt"
        trainer.main(f"{options} {common}".split())
    default = dict.fromkeys(trainers, "tiny") | {"lemma": "identity"}
    listed = {step: {name: {}} for step, name in default.items()}
    (folder / "resources.json").write_text(json.dumps({"en": {"packages": {"default": default}, **listed}}))
    return folder


def test_stanza_parses_from_a_folder(stanza_folder):
    parser = find_parser(stanza_folder).load()
    empty, tree = parser.parse(["", "  Ada left\nEly"], least_names=2)
    assert empty == []
    assert [(word.text, word.start, word.head, word.relation) for word in tree] == [
        ("Ada", 2, 1, "nsubj"),
        ("left", 6, -1, "root"),
        ("Ely", 11, 1, "obj"),
    ]
    assert names(tree) == [((2, 5), "Person"), ((11, 14), "Place")]
    assert parser.parse(["Ada left Ely"], least_names=3) == [[]]


def test_stanza_models_that_pytorch_refuses_are_explained(stanza_folder, tmp_path):
    shutil.copytree(stanza_folder, tmp_path / "models")
    torch.save({"code": shutil.which}, tmp_path / "models/en/tokenize/tiny.pt", _use_new_zipfile_serialization=False)
    with pytest.raises(UsageError, match="refuses the file format of the Stanza models"):
        find_parser(tmp_path / "models").load()


def test_stanza_downloads_once_and_says_when_it_cannot(stanza_folder, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))

    def fail(*_, **__):
        raise ConnectionError

    monkeypatch.setattr("stanza.download", fail)
    with pytest.raises(UnreachableError, match="Cannot download Stanza's English models"):
        find_parser("stanza")
    monkeypatch.setattr("stanza.download", lambda _, folder, *__, **___: shutil.copytree(stanza_folder, folder))
    first = find_parser("stanza")
    monkeypatch.setattr("stanza.download", fail)
    assert find_parser("stanza") == first
    assert first.id == find_parser(stanza_folder).id


def test_spacy_gives_universal_trees_with_the_texts_own_offsets():
    pytest.importorskip("en_core_web_sm", reason="spaCy's English model is not installed")
    text = "Mary Robinson is a  painter from\r\nLondon."
    long, plain, tree = find_parser("spacy").load().parse([f"{text} " * 30, "It rained.", text], least_names=2)
    assert plain == []
    assert [(text[slice(*span)], type) for span, type in names(tree)] == [
        ("Mary Robinson", "Person"),
        ("London", "Place"),
    ]
    assert [tree[index].text for index in path_to_root(tree, 5)] == ["from", "London", "painter"]
    assert len(long) == 30 * len(tree)
    assert all((f"{text} " * 30)[word.start : word.end] == word.text for word in long)


def test_a_parser_in_a_folder_travels_with_its_model(name_finder, tmp_path):
    reference, files = keep_parser(str(name_finder), tmp_path)
    bundle_parser(reference, tmp_path)
    assert files == ["parser.tar"]
    assert bundled_parser(tmp_path).id == reference == find_parser(name_finder).id


def test_a_folder_without_a_parser_is_refused(tmp_path):
    with pytest.raises(UsageError, match="is not a parser"):
        find_parser(tmp_path)
