from nltk.corpus.reader.wordnet import WordNetCorpusReader

from mln_bridging.knowledge.wordnet import open_wordnet, wordnet_folder


def test_the_lazy_index_is_the_one_that_nltk_would_build(monkeypatch):
    wordnet = open_wordnet(wordnet_folder())
    lazy = wordnet._lemma_pos_offset_map
    eager = {lemma: {} for lemma in lazy}
    monkeypatch.setattr(wordnet, "_lemma_pos_offset_map", eager)
    WordNetCorpusReader._load_lemma_pos_offset_map(wordnet)
    assert dict(lazy) == eager
