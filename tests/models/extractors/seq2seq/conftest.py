import pytest
import transformers
from tokenizers import Tokenizer, processors
from tokenizers.implementations import BertWordPieceTokenizer, ByteLevelBPETokenizer, SentencePieceBPETokenizer

WORDS = ["Ada Quill was born in Leeds and works for Tarn and Sons. Bo Lind has employer, birth place Oslo."] * 3


@pytest.fixture(scope="session")
def tokenizers():
    """One of each family, each with too few tokens to know most words."""
    kinds = {"bert": BertWordPieceTokenizer(), "gpt2": ByteLevelBPETokenizer(), "t5": SentencePieceBPETokenizer()}
    made = {}
    for name, learner in kinds.items():
        specials = ["[UNK]", "<unk>", "<s>", "</s>"]
        learner.train_from_iterator(WORDS, 290 if name == "gpt2" else 70, special_tokens=specials, show_progress=False)
        made[name] = Tokenizer.from_str(learner.to_str())
    made["roberta"] = made["bart"] = Tokenizer.from_str(made["gpt2"].to_str())
    made["roberta"].post_processor = processors.RobertaProcessing(("</s>", 3), ("<s>", 2), add_prefix_space=False)
    made["bert"].post_processor = processors.BertProcessing(("</s>", 3), ("<s>", 2))
    return made


@pytest.fixture(scope="session")
def checkpoints(tokenizers, tmp_path_factory):
    """A tiny untrained checkpoint of each family. GPT-2's is wider, so that it needs a bridge."""
    bert = {"hidden_size": 32, "intermediate_size": 32, "num_attention_heads": 2, "num_hidden_layers": 1}
    bart = {"layers": 1, "attention_heads": 2, "ffn_dim": 32}
    sizes = {
        "bert": bert,
        "roberta": bert,
        "gpt2": {"n_embd": 48, "n_head": 2, "n_layer": 1},
        "t5": {"d_model": 32, "d_kv": 16, "d_ff": 32, "num_heads": 2, "num_layers": 1},
        "bart": {"d_model": 32} | {f"{part}_{k}": v for part in ("encoder", "decoder") for k, v in bart.items()},
    }
    folders = {"random": "random"}
    for name, size in sizes.items():
        folder = tmp_path_factory.mktemp(name)
        config = transformers.AutoConfig.for_model(name, vocab_size=tokenizers[name].get_vocab_size(), **size)
        transformers.AutoModel.from_config(config).save_pretrained(folder)
        tokenizers[name].save(str(folder / "tokenizer.json"))
        folders[name] = str(folder)
    return folders
