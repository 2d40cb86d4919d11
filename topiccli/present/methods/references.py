"""The works that a methods paragraph cites, by the form in which it cites them."""

REFERENCES = {
    "Bell and McCaffrey, 2002": "Bell, R. M. and McCaffrey, D. F. (2002). Bias reduction in"
    " standard errors for linear regression with multi-stage samples. Survey Methodology, 28(2),"
    " 169–181.",
    "Benjamini and Hochberg, 1995": "Benjamini, Y. and Hochberg, Y. (1995). Controlling the false"
    " discovery rate: A practical and powerful approach to multiple testing. Journal of the Royal"
    " Statistical Society, Series B, 57(1), 289–300.",
    "Blei, Ng and Jordan, 2003": "Blei, D. M., Ng, A. Y. and Jordan, M. I. (2003). Latent"
    " Dirichlet allocation. Journal of Machine Learning Research, 3, 993–1022.",
    "Broder, 1997": "Broder, A. Z. (1997). On the resemblance and containment of documents."
    " Proceedings of Compression and Complexity of Sequences, 21–29.",
    "Fisher, 1936": "Fisher, R. A. (1936). The use of multiple measurements in taxonomic problems."
    " Annals of Eugenics, 7, 179–188.",
    "Griffiths and Steyvers, 2004": "Griffiths, T. L. and Steyvers, M. (2004). Finding scientific"
    " topics. Proceedings of the National Academy of Sciences, 101(suppl. 1), 5228–5235.",
    "Hoffman, Blei and Bach, 2010": "Hoffman, M. D., Blei, D. M. and Bach, F. (2010). Online"
    " learning for latent Dirichlet allocation. Advances in Neural Information Processing"
    " Systems, 23, 856–864.",
    "Hofmann, 1999": "Hofmann, T. (1999). Probabilistic latent semantic analysis. Proceedings of"
    " the 15th Conference on Uncertainty in Artificial Intelligence, 289–296.",
    "Lau, Newman and Baldwin, 2014": "Lau, J. H., Newman, D. and Baldwin, T. (2014). Machine"
    " reading tea leaves: Automatically evaluating topic coherence and topic model quality."
    " Proceedings of the 14th Conference of the European Chapter of the Association for"
    " Computational Linguistics, 530–539.",
    "McInnes, Healy and Melville, 2018": "McInnes, L., Healy, J. and Melville, J. (2018). UMAP:"
    " Uniform manifold approximation and projection for dimension reduction. arXiv:1802.03426.",
    "Mimno and McCallum, 2008": "Mimno, D. and McCallum, A. (2008). Topic models conditioned on"
    " arbitrary features with Dirichlet-multinomial regression. Proceedings of the 24th"
    " Conference on Uncertainty in Artificial Intelligence, 411–418.",
    "Minka, 2000": "Minka, T. P. (2000). Estimating a Dirichlet distribution. Technical report.",
    "Nigam et al., 2000": "Nigam, K., McCallum, A., Thrun, S. and Mitchell, T. (2000). Text"
    " classification from labeled and unlabeled documents using EM. Machine Learning, 39, 103–134.",
    "Porter, 2001": "Porter, M. F. (2001). Snowball: A language for stemming algorithms.",
    "Simes, 1986": "Simes, R. J. (1986). An improved Bonferroni procedure for multiple tests of"
    " significance. Biometrika, 73(3), 751–754.",
    "Ward, 1963": "Ward, J. H. (1963). Hierarchical grouping to optimize an objective function."
    " Journal of the American Statistical Association, 58, 236–244.",
    "Yin and Wang, 2014": "Yin, J. and Wang, J. (2014). A Dirichlet multinomial mixture model-based"
    " approach for short text clustering. Proceedings of the 20th ACM SIGKDD International"
    " Conference on Knowledge Discovery and Data Mining, 233–242.",
    "Zhou et al., 2004": "Zhou, D., Bousquet, O., Lal, T. N., Weston, J. and Schölkopf, B. (2004)."
    " Learning with local and global consistency. Advances in Neural Information Processing"
    " Systems, 16, 321–328.",
}
