"""What each score means, for tooltips and the report."""

MEASURE_NAMES = ("NN", "First tier", "Second tier", "E-measure", "DCG", "MAP")

GLOSSARY = {
    "Verdict": "Best: no other single space is likely to be better. Contender: it may be the best. "
    "Fusions are left out, because they combine the others.",
    "Estimate": "Retrieval quality estimated without labels, from structure, breadth and "
    "consensus. Higher is better. "
    "It ranks the spaces, but does not predict their first tier.",
    "Judged": "The first tier predicted from your judgements, as a share of the best space's. "
    "Fusions have none, since they may be fitted to the same judgements.",
    "nDCG@10": "How near the first ten results come to the best possible ten, from 0 to 100%. "
    "A right answer counts less the lower it ranks.",
    "Forecast": "The nDCG@10 predicted from the questions and any answers so far, as a share of "
    "the best space's. Fusions have none, since the forecast itself combines the spaces.",
    "Whitened": "The first tier after a fusion's first step: the space's leading axes are partly "
    "evened out, and distances are scaled by those to each item's neighbours.",
    "Re-ranked": "The first tier once the space is whitened, and its results are then re-ranked by "
    "diffusion over the neighbours, as in a fusion of this space alone.",
    "Raw vectors": "The same score with the vectors as they are: by plain cosine or L2, as an "
    "index would search them, without centring, square roots or scaling.",
    "Item ms": "The milliseconds that the extractor alone took for an item, where it was built. "
    "Reading the item, loading and fitting are not counted. A fusion has the sum of its members.",
    "Query ms": "The milliseconds to describe one query: an item or, among texts, a short "
    "question. The search itself is not counted.",
    "Bytes": "What is stored for an item. In a ranking for questions, that is its passages or its "
    "share of an index of words.",
    "MRR": "Mean reciprocal rank: 1 if the first result is right, 1/2 for the second, and so on.",
    "Recall@10": "The share of a query's answers that are among its first ten results.",
    "Recall@100": "The share of a query's answers that are among its first hundred results.",
    "Against the leader": "The paired 95% interval of its nDCG@10, less the best one's.",
    "Chance": "The probability that this is the best single space, given your judgements.",
    "Interval": "The estimate's 95% bootstrap interval over items. "
    "The verdict also allows for the estimate's own error, which is larger.",
    "Structure": "How clustered the space is: how much more often an item's mutual neighbours are "
    "also neighbours of each other than in random data with the same spread.",
    "Breadth": "The effective number of this space's dimensions that agree with the other spaces: "
    "items that are neighbours there have similar values on them. Noise dimensions do not count.",
    "Consensus": "The share of an item's 60 nearest that are also among its 60 nearest by all the "
    "spaces together, beyond chance. There, each space weighs by its structure and breadth.",
    "Uniformity": "How far the histogram of distances between adjacent prototypes is from flat "
    "(Schreck et al.), averaged over several seeds. Lower is better.",
    "Spread": "The standard deviation of the uniformity score over the seeds.",
    "Heterogeneity": "The effective number of different component planes; 1 if all look the same.",
    "Dimensions": "The number of components in each vector.",
    "Quantisation error": "The mean Euclidean distance from an item to its cell's "
    "prototype, in the space's units.",
    "Topographic error": "The share of items whose two nearest prototypes are not adjacent.",
    "Neighbours kept": "The share of each item's ten nearest neighbours in the original space "
    "that are still among its ten nearest.",
    "NN": "Nearest neighbour: how often the first result is in the query's class.",
    "First tier": "The share of the query's class found in the first R results, where R is the "
    "number of other items in that class.",
    "Second tier": "The share of the query's class found in the first 2R results.",
    "E-measure": "The harmonic mean of precision and recall in the first 32 results.",
    "DCG": "Discounted cumulative gain: a hit counts less the lower it ranks. 1 is perfect.",
    "MAP": "Mean average precision: the precision at each hit, averaged.",
    "Flag": "Flat: nearly constant. Correlated: repeats a component of higher variance. "
    "Noisy: the map explains under a fifth of its variance.",
    "Deviation": "The component's standard deviation over the items, after scaling.",
    "Explained": "The share of the component's variance that the map explains. Low suggests noise.",
    "Correlation": "The component's strongest absolute correlation with one of higher variance.",
    "Correlates by": "The correlation of the two components over the items.",
    "Contrast": "How far the selected items' mean lies above the others', in standard deviations.",
    "Distance": "The distance from the query. It cannot be compared between spaces.",
}
