"""Real taggers and an NLI model, small enough to build in every test run, with no download."""

import string
from pathlib import Path

import torch
from transformers import (
    BertConfig,
    BertForSequenceClassification,
    BertForTokenClassification,
    BertTokenizerFast,
)

CONLL_LABELS = ["O", "B-PER", "I-PER", "B-ORG", "I-ORG", "B-LOC", "I-LOC", "B-MISC", "I-MISC"]
NAMES = {
    "B-PER": ["Alice", "Omar", "Priya", "Jonas", "José"],
    "I-PER": ["Holm", "Okafor"],
    "B-LOC": ["Paris", "Leeds", "Nairobi", "Oslo", "Madrid", "Bergen", "Rome", "Trond"],
    "B-ORG": ["Unesco", "Norline"],
    "B-MISC": ["Norwegian"],
}
MAX_TOKENS = 64


def build_tiny_tagger(folder, names=NAMES, labels=CONLL_LABELS):
    """Save a BERT that gives each word of `names` its label, and any other word none.

    Other words fall apart into letters, so that "Trondheim" is "Trond" and four more pieces.
    """
    tokenizer = _save_tokenizer(folder, [word for words in names.values() for word in words])
    with torch.random.fork_rng(devices=[]), torch.no_grad():
        torch.manual_seed(0)
        model = BertForTokenClassification(_config(tokenizer, labels))
        embeddings = model.bert.embeddings.word_embeddings.weight
        embeddings[:, 0] = 1
        for label, words in names.items():
            embeddings[tokenizer.convert_tokens_to_ids(words), labels.index(label)] = 4
        model.classifier.weight.copy_(torch.eye(*model.classifier.weight.shape))
    model.save_pretrained(folder)
    return Path(folder)


def build_erratic_tagger(folder):
    """Save a BERT of large random weights: any change of context changes its tags."""
    return _save_random(BertForTokenClassification, folder, CONLL_LABELS)


def build_tiny_nli(folder):
    """Save an NLI model of random weights: its scores depend on both texts, and mean nothing."""
    labels = ["contradiction", "neutral", "entailment"]
    return _save_random(BertForSequenceClassification, folder, labels)


def build_flair_tagger(transformers_model, file):
    """Save a token classifier as a real flair `SequenceTagger` that reads context, like FLERT."""
    from flair.data import Dictionary
    from flair.embeddings import TransformerWordEmbeddings
    from flair.models import SequenceTagger

    original = BertForTokenClassification.from_pretrained(transformers_model)
    labels = Dictionary(add_unk=False)
    for index in range(original.num_labels):
        labels.add_item(original.config.id2label[index])
    embeddings = TransformerWordEmbeddings(
        str(transformers_model),
        layers="-1",
        subtoken_pooling="first",
        use_context=True,
        use_context_separator=False,
    )
    tagger = SequenceTagger(
        embeddings, labels, "ner", use_rnn=False, use_crf=False, reproject_embeddings=False
    )
    tagger.linear.load_state_dict(original.classifier.state_dict())
    tagger.save(file)
    return Path(file)


def _save_random(kind, folder, labels):
    tokenizer = _save_tokenizer(folder, [word for words in NAMES.values() for word in words])
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        kind(_config(tokenizer, labels, initializer_range=0.4)).save_pretrained(folder)
    return Path(folder)


def _save_tokenizer(folder, words):
    letters = string.ascii_letters + string.digits
    special = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
    pieces = [*special, *words, *letters, *string.punctuation, *(f"##{c}" for c in letters)]
    vocabulary = Path(folder) / "vocab.txt"
    vocabulary.parent.mkdir(parents=True, exist_ok=True)
    vocabulary.write_text("\n".join(pieces), encoding="utf-8")
    tokenizer = BertTokenizerFast(str(vocabulary), do_lower_case=False, model_max_length=MAX_TOKENS)
    tokenizer.save_pretrained(folder)
    return tokenizer


def _config(tokenizer, labels, **options):
    return BertConfig(
        vocab_size=len(tokenizer),
        hidden_size=16,
        num_hidden_layers=1,
        num_attention_heads=2,
        intermediate_size=16,
        max_position_embeddings=MAX_TOKENS,
        id2label=dict(enumerate(labels)),
        **options,
    )
