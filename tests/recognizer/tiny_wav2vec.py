"""wav2vec2-family models of five narrow layers with random weights, saved as transformers does."""

import torch
import transformers


def tiny_wav2vec(folder, family="wav2vec2", seed=0, **settings):
    config = transformers.AutoConfig.for_model(
        family,
        hidden_size=32,
        intermediate_size=48,
        num_attention_heads=2,
        num_hidden_layers=5,
        conv_dim=[8] * 7,
        num_conv_pos_embeddings=4,
        num_conv_pos_embedding_groups=2,
        initializer_range=0.1,
        **settings,
    )
    torch.manual_seed(seed)
    model = transformers.AutoModelForCTC.from_config(config).half().float().eval()
    model.save_pretrained(folder)
    return model.base_model
