import numpy as np
import pytest
import scipy.signal
import torch

from bfd.errors import BfdError
from bfd.models.frontends import Fft, Stft, Welch
from bfd.models.heads import AttentionHead
from bfd.models.network import Network
from bfd.models.norm import Norm, measuring
from bfd.runs.efficiency import size
from tests.support import config


def network(*overrides, length=1024, classes=4):
    return Network(config(*overrides), (length,), classes).eval()


def standard(x):
    return (x - x.mean()) / x.std()


def test_stft_matches_scipy():
    x = np.random.default_rng(0).standard_normal(1024)
    _, _, spectra = scipy.signal.stft(standard(x), nperseg=256, noverlap=224, boundary="even")
    image = Stft()(torch.from_numpy(x)[None])
    assert image.shape == (1, 3, 32, 32)
    rows = np.log(abs(spectra[1:, :32])).reshape(32, 4, 32).mean(1)
    for channel in image[0]:
        np.testing.assert_allclose(channel, standard(rows), atol=1e-3)


def test_welch_matches_scipy():
    x = np.random.default_rng(0).standard_normal(1024)
    _, power = scipy.signal.welch(standard(x), nperseg=256, detrend=False, return_onesided=False)
    gap = Welch()(torch.from_numpy(x)[None])[0, 0].numpy() - np.log(power[1:129])
    assert np.ptp(gap) < 1e-6


def test_fft_peaks_at_a_tone():
    tone = torch.sin(2 * torch.pi * 100 * torch.arange(1024) / 1024)
    assert Fft()(tone[None]).argmax() + 1 == 100


@pytest.mark.parametrize("frontend", ["stft", "waveform", "fft", "welch"])
def test_front_ends_ignore_gain_and_offset_and_survive_silence(frontend):
    module = network(f"frontend={frontend}", "encoder=none").frontend
    x = torch.randn(2, 1024, dtype=torch.float64)
    torch.testing.assert_close(module(1e-6 * x + 3e-6), module(x))
    assert module(torch.zeros(1, 1024)).isfinite().all()


@pytest.mark.parametrize("attention", ["none", "ema", "se", "cbam", "mkeca"])
@pytest.mark.parametrize(
    ("frontend", "encoder"),
    [
        ("stft", "cnn4"),
        ("stft", "cnn2"),
        ("fft", "cnn4"),
        ("fft", "wdcnn"),
        ("waveform", "cnn2"),
        ("waveform", "wdcnn"),
        ("waveform", "strided"),
    ],
)
def test_every_attention_fits_every_encoder_and_ignores_the_batch(frontend, encoder, attention):
    model = network(f"frontend={frontend}", f"encoder={encoder}", f"attention={attention}")
    x = torch.randn(3, 1024)
    assert model(x).shape == (3, 4)
    torch.testing.assert_close(model(x)[:1], model(x[:1]))


def test_an_encoder_that_does_not_fit_says_so():
    with pytest.raises(BfdError, match="Wdcnn cannot take inputs"):
        network("encoder=wdcnn")


def test_the_transfer_model_has_the_papers_size_and_its_flops_follow_from_its_layers():
    sizes = size(network("experiment=transfer"))
    assert sizes["parameters"] == 15_108
    assert sizes["flops"] == 2 * (1024 * 32 * 3 + 512 * 64 * 32 * 3 + 2 * 64 * 64 + 64 * 4)


def test_attention_head_follows_the_papers_equations():
    head, z = AttentionHead(64, 4, "features"), torch.randn(5, 64)
    exponentials = (head.query(z) * head.key(z) / 8).exp()
    weights = exponentials / exponentials.sum(1, keepdim=True)
    torch.testing.assert_close(head(z), head.output(weights * z))
    for reading, weighted in (("rescaled", 64 * weights * z), ("token", z)):
        other = AttentionHead(64, 4, reading)
        other.load_state_dict(head.state_dict())
        torch.testing.assert_close(other(z), head.output(weighted))


def test_measured_statistics_are_those_of_all_batches_together():
    norm, x = Norm(3), torch.randn(10, 3, 7) * 2 + torch.arange(10.0)[:, None, None]
    with measuring(norm):
        norm(x[:3]), norm(x[3:])
    torch.testing.assert_close(norm.mean, x.mean((0, 2)))
    torch.testing.assert_close(norm.variance, x.var((0, 2), correction=0))


@pytest.mark.parametrize("head", ["linear", "deep", "attention", "prototype", "relation"])
def test_outputs_can_be_reordered_and_added(head):
    model, x = network("experiment=transfer", f"head={head}"), torch.randn(2, 1024)
    logits = model.with_outputs([2, 0, -1])(x)
    assert logits.shape == (2, 3)
    torch.testing.assert_close(logits[:, :2], model(x)[:, [2, 0]])


@pytest.mark.parametrize("classes", [2, 10])
def test_relation_scores_start_at_chance(classes):
    torch.manual_seed(0)
    scores = network("head=relation", classes=classes)(torch.randn(8, 1024)).sigmoid()
    assert scores.mean().item() == pytest.approx(1 / classes, abs=0.04)


def test_a_relation_head_with_every_unit_off_still_learns():
    head = network("head=relation").head
    torch.nn.init.constant_(head.relation[0].bias, -100)
    head(torch.rand(8, head.output.weight.shape[1])).sum().backward()
    assert head.relation[0].bias.grad.all()
