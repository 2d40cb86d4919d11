"""The constructor of `TopicModel`. Generated from the settings by docs/make_reference.py."""

from collections.abc import Mapping, Sequence
from os import PathLike
from typing import Literal

from numpy.typing import ArrayLike

from topiccli.api.parameters import Parameters, keeps_given

File = str | PathLike[str]


class Keywords(Parameters):
    @keeps_given
    def __init__(
        self,
        topics: int | str | range | tuple[int, int] = 20,
        *,
        lines: bool = False,
        encoding: str = "utf-8",
        on_error: Literal["replace", "skip", "stop"] = "stop",
        text_column: str | Sequence[str] = (),
        id_column: str | None = None,
        input_format: str | None = None,
        columns: str | Sequence[str] = (),
        header_rows: int | None = None,
        include: str | Sequence[str] = (),
        exclude: str | Sequence[str] = (),
        metadata: File | None = None,
        metadata_id: str | None = None,
        where: str | Sequence[str] = (),
        chunk: int | None = None,
        excerpts: bool = True,
        embeddings: ArrayLike | File | None = None,
        pretokenized: bool = False,
        stopwords: File | Sequence[File] = ("en", "zh"),
        extra_stopwords: str | Sequence[str] = (),
        user_words: File | None = None,
        pattern: str | None = None,
        stem: str | None = None,
        phrases: bool = False,
        language: str | None = None,
        lemmas: bool = False,
        pos: str | Sequence[str] = (),
        drop_names: bool = False,
        social: bool | None = None,
        drop_boilerplate: bool = False,
        dedupe: bool = False,
        min_docs: int = 2,
        max_share: float = 0.5,
        max_words: int = 100000,
        algorithm: Literal["lda", "lda-online", "lda-vb", "plsa"] = "lda",
        themes: int | None = None,
        seed: int = 0,
        alpha: float | Sequence[float] = (),
        beta: float = 0.01,
        beta_file: File | None = None,
        fixed_priors: bool = False,
        seed_words: Mapping[str, str | Sequence[str]] | None = None,
        labels: str | None = None,
        codebook: File | None = None,
        max_count: int | None = None,
        prevalence: str | None = None,
        iterations: int | None = None,
        runs: int | None = None,
        tolerance: float | None = None,
        forgetting: float = 0.0,
        new_topics: int | None = None,
        batch_size: int | None = None,
        tau: float = 64.0,
        kappa: float = 0.7,
        min_documents: int | None = None,
        min_coherence: float | None = None,
        max_perplexity: float | None = None,
        max_drift: float | None = None,
        config: File | None = None,
        threads: int | None = None,
    ) -> None:
        """Take any setting. One that is left out may come from `config` or an earlier model.

        Args:
            topics: The number of topics, a range to choose in such as `6-10`, or `auto`.
            lines: Each line of a text file is a document. Only for files, which `train` reads.
            encoding: Encoding of text files, such as `gbk` or `latin-1`. Only for files, which
                `train` reads.
            on_error: At a bad file: `stop`, `skip` it, or `replace` bad bytes. Only for files,
                which `train` reads.
            text_column: A table's text. Default: `text`, or the only column.
            id_column: A table's ids. Default: `id`, if any.
            input_format: The kind of file, such as `csv` or `jsonl`, where no extension tells. Only
                for files, which `train` reads.
            columns: The names of a table with no header. Only for files, which `train` reads.
            header_rows: The rows of a table's header. Default: 1, or a survey tool's. Only for
                files, which `train` reads.
            include: Read only these files. Only for files, which `train` reads.
            exclude: Leave out these files. Only for files, which `train` reads.
            metadata: A table to join by id.
            metadata_id: That table's column of ids or file names. Default: `id`.
            where: Keep only the documents that meet a condition, such as `'year>=2020'`.
            chunk: Cut documents into passages of N words.
            excerpts: Keep each document's text for display.
            embeddings: Find topics by meaning too: `auto`, an encoder's name or folder, or a `.npy`
                file with a row a document. Only for lda.
            pretokenized: Split on white space and change nothing.
            stopwords: A file adds to the default lists; a language code or `none` replaces them.
            extra_stopwords: More stop words.
            user_words: Words that are kept whole and never filtered.
            pattern: A regular expression that matches one word.
            stem: Match words by their stem in this language.
            phrases: Learn phrases such as `interest_rate`.
            language: Such as `de`, or `en,de` for a mixture: stop words, case rules and segmenter.
                Default: what the text shows.
            lemmas: Count dictionary forms.
            pos: Keep only these of `noun`, `verb`, `adj`, `adv`.
            drop_names: Remove people's names.
            social: Drop retweet marks, mentions and cut-off links; keep hashtags. Default: if the
                texts are posts.
            drop_boilerplate: Remove lines and sentences that recur across documents or pages.
            dedupe: Leave exact and near copies out of training.
            min_docs: Keep words in N documents or more.
            max_share: Keep words in at most this share of documents.
            max_words: Keep the N commonest words.
            algorithm: `lda` (collapsed Gibbs), `plsa`, `lda-vb` or `lda-online`.
            themes: Put the topics under N broad themes.
            seed: Seed of all randomness.
            alpha: Prior of each topic: one number or K. Default: 4/K, at most 0.1.
            beta: Prior of each word in a topic.
            beta_file: Lines `word number` that give those words their own beta. Only for lda, lda-
                vb, lda-online.
            fixed_priors: Keep alpha and beta as given; do not learn them.
            seed_words: Topics to ask for, as `{label: [word, word]}`. They come first, in this
                order. Only for lda, lda-vb, lda-online.
            labels: A column of codes given by hand, blank where a row has none. Only for lda.
            codebook: A table of `code` with any of `description` and `example`. Only for lda.
            max_count: Count a word at most N times a document.
            prevalence: Metadata that shapes each document's prior. Only for lda.
            iterations: The most sweeps or passes. Default: by algorithm and corpus size.
            runs: The chains that vote; 1 is a plain chain. Default: by the text. Only for lda.
            tolerance: Stop at this relative gain per iteration; 0 runs them all. Default: by
                algorithm.
            forgetting: The share of the old counts that an update lets fade.
            new_topics: The most topics that `--from` or `--update` adds for new subjects; 0 keeps
                K.
            batch_size: Documents in a minibatch. Default: by corpus size. Only for lda-online.
            tau: τ in the step size (τ + t)^-κ. Only for lda-online.
            kappa: κ in the step size (τ + t)^-κ. Only for lda-online.
            min_documents: The fewest documents with words.
            min_coherence: The lowest mean NPMI of the topics.
            max_perplexity: The highest perplexity on a tenth of the documents, held out by id.
            max_drift: The most that any topic may differ (1 - cosine) from the model being
                replaced.
            config: A YAML file of settings, which the keywords beat.
            threads: Default: the cores that this process may use.
        """
