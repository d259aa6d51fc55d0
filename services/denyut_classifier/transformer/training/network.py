"""A Hugging Face encoder with one layer on top, which answers all five questions."""

import logging
from pathlib import Path

import torch
import transformers
from tokenizers import Tokenizer
from torch import Tensor, nn

from denyut.errors import InputError
from denyut_classifier.transformer.recipe import Recipe

transformers.logging.set_verbosity(logging.ERROR)
transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]


class Network(nn.Module):
    def __init__(self, encoder: transformers.PreTrainedModel, outputs: int) -> None:
        super().__init__()
        self.encoder = encoder
        self.heads = nn.Linear(encoder.config.hidden_size, outputs)

    def forward(self, tokens: Tensor, mask: Tensor | None = None) -> Tensor:
        """Logits from the mean of the tokens. Without `mask`, no row may be padded."""
        states = self.encoder(input_ids=tokens, attention_mask=mask).last_hidden_state
        if mask is None:
            pooled = states.mean(dim=1)
        else:
            pooled = (states * mask[..., None]).sum(dim=1) / mask.sum(dim=1, keepdim=True)
        logits: Tensor = self.heads(pooled)
        return logits


def load_base(recipe: Recipe, outputs: int, max_tokens: int) -> tuple[Network, Tokenizer]:
    base = recipe.base
    torch.manual_seed(recipe.seed)
    try:
        config = transformers.AutoConfig.from_pretrained(base, trust_remote_code=False)
        # IndoBERT-lite is an ALBERT with BERT's vocabulary file, which AutoTokenizer cannot read.
        is_lite = config.model_type == "albert" and "indobert" in Path(base).name.lower()
        reader = transformers.BertTokenizer if is_lite else transformers.AutoTokenizer
        tokenizer = reader.from_pretrained(base, trust_remote_code=False).backend_tokenizer
        encoder = transformers.AutoModel.from_pretrained(
            base,
            dtype=torch.float32,
            trust_remote_code=False,
            # On a CPU, plain attention trains in two thirds of the time.
            attn_implementation=None if torch.cuda.is_available() else "eager",
        )
    except (OSError, ValueError, AttributeError) as error:
        cause = str(error).partition("\n")[0]
        raise InputError(
            f"cannot load the base model {base!r}; name one on Hugging Face, or a folder ({cause})"
        ) from error
    if config.is_encoder_decoder or tokenizer.get_vocab_size() < 10:
        raise InputError(f"{base!r} is not an encoder with a tokenizer, as BERT is")
    # IndoBERT's tokenizer states no limit of its own. RoBERTa keeps two positions for itself.
    positions = getattr(config, "max_position_embeddings", max_tokens + 2)
    tokenizer.enable_truncation(min(max_tokens, positions - 2))
    tokenizer.no_padding()
    return Network(encoder, outputs), tokenizer
