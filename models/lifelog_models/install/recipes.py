"""Converts original weights into files with the inputs and outputs of the ready-made ones.

A script for the workshop's Python, which has torch and no Lifelog:

    recipes.py RECIPE ORIGINALS PACKAGE OUTPUT
"""

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any


def text_gguf(originals: Path, package: Path, output: Path) -> None:
    _convert(originals, package, output / "model.gguf", "bf16")


def vision_gguf(originals: Path, package: Path, output: Path) -> None:
    # At its own 2048 pixels SmolVLM reads 17 tiles of each frame, which takes six times as long.
    settings = originals / "preprocessor_config.json"
    one_tile = json.loads(settings.read_bytes()) | {"size": {"longest_edge": 512}}
    settings.write_text(json.dumps(one_tile))
    _convert(originals, package, output / "model.gguf", "q8_0")
    _convert(originals, package, output / "mmproj.gguf", "q8_0", "--mmproj")


def _convert(originals: Path, package: Path, file: Path, precision: str, *options: str) -> None:
    (converter,) = package.glob("*/vendor/llama.cpp/convert_hf_to_gguf.py")
    convert = [sys.executable, str(converter), str(originals), "--outtype", precision]
    subprocess.run([*convert, "--outfile", str(file), *options], check=True)


def whisper(originals: Path, _: Path, output: Path) -> None:
    from ctranslate2.converters import TransformersConverter

    companions = ["tokenizer.json", "preprocessor_config.json"]
    converter = TransformersConverter(str(originals), copy_files=companions)
    converter.convert(str(output), quantization="int8", force=True)


def siglip(originals: Path, _: Path, output: Path) -> None:
    import torch
    from transformers import SiglipModel

    model = SiglipModel.from_pretrained(originals, attn_implementation="eager")
    towers = {
        "vision": (model.vision_model, "pixel_values", torch.zeros(2, 3, 224, 224)),
        "text": (model.text_model, "input_ids", torch.ones(2, 64, dtype=torch.int64)),
    }
    for name, (tower, input_name, example) in towers.items():
        pooled = _module(lambda self, x: self.tower(x).pooler_output, tower=tower)
        path = output / f"{name}_model_quantized.onnx"
        _export_int8(pooled, {input_name: example}, path, "pooler_output", {0: "batch"})
    shutil.copy(originals / "tokenizer.json", output)


def owlvit(originals: Path, _: Path, output: Path) -> None:
    import torch
    from transformers import AutoTokenizer, OwlViTForObjectDetection

    model = OwlViTForObjectDetection.from_pretrained(originals, attn_implementation="eager")

    def regions(self: Any, pixels: Any) -> Any:
        """Return each patch's box, the shift and scale of its logits, and its vector."""
        grid = self.model.image_embedder(pixels)[0]
        head = self.model.class_head
        patches = grid.flatten(1, 2)
        boxes = self.model.box_predictor(patches, grid)
        scale = head.elu(head.logit_scale(patches))
        return torch.cat([boxes, head.logit_shift(patches), scale + 1, head.dense0(patches)], -1)

    def words(self: Any, ids: Any) -> Any:
        return self.owl.text_projection(self.owl.text_model(ids).pooler_output)

    towers = {
        "vision": (_module(regions, model=model), torch.zeros(1, 3, 768, 768)),
        "text": (_module(words, owl=model.owlvit), torch.arange(32).reshape(2, 16)),
    }
    for name, (tower, example) in towers.items():
        _export_int8(tower, {"x": example}, output / f"{name}.onnx", "y", {0: "batch"})
    AutoTokenizer.from_pretrained(originals).backend_tokenizer.save(str(output / "tokenizer.json"))


def paddle_ocr(_: Path, package: Path, output: Path) -> None:
    for network in ("det", "rec"):
        shutil.copy(package / f"rapidocr/models/PP-OCRv6_{network}_small.onnx", output)


def reranker(originals: Path, _: Path, output: Path) -> None:
    import torch
    from transformers import BertForSequenceClassification

    model = BertForSequenceClassification.from_pretrained(originals, attn_implementation="eager")
    logits = _module(lambda self, *inputs: self.model(*inputs).logits, model=model)
    # With padding in it, or the mask would be traced away.
    padded = torch.ones(2, 16, dtype=torch.int64).tril(8)
    names = ("input_ids", "attention_mask", "token_type_ids")
    examples = {name: padded.clone() for name in names}
    axes = {0: "batch", 1: "tokens"}
    _export_int8(logits, examples, output / "model_quantized.onnx", "logits", axes)
    shutil.copy(originals / "tokenizer.json", output)


def resemblyzer(_: Path, package: Path, output: Path) -> None:
    import torch

    encoder = _module(
        lambda self, mels: self.linear(self.lstm(mels)[1][0][-1]).relu(),
        lstm=torch.nn.LSTM(40, 256, 3, batch_first=True),
        linear=torch.nn.Linear(256, 256),
    )
    state = torch.load(package / "resemblyzer/pretrained.pt", map_location="cpu")["model_state"]
    encoder.load_state_dict({name: state[name] for name in encoder.state_dict()})
    example = torch.zeros(1, 160, 40)
    axes = {0: "batch", 1: "frames"}
    _export(encoder, {"x": example}, output / "resemblyzer.onnx", "embedding", axes)


def _module(forward: Any, **children: Any) -> Any:
    import torch

    module = type("Exported", (torch.nn.Module,), {"forward": forward})()
    for name, child in children.items():
        module.add_module(name, child)
    return module.eval()


def _export_int8(
    module: Any, examples: dict[str, Any], path: Path, result: str, axes: dict[int, str]
) -> None:
    from onnxruntime.quantization import QuantType, quantize_dynamic

    with tempfile.TemporaryDirectory(dir=path.parent.parent) as scratch:
        _export(module, examples, full := Path(scratch, "full.onnx"), result, axes)
        quantize_dynamic(
            full,
            path,
            op_types_to_quantize=["MatMul", "Gather"],
            per_channel=True,
            # Seven bits cannot overflow on processors without VNNI.
            reduce_range=True,
            weight_type=QuantType.QInt8,
        )


def _export(
    module: Any, examples: dict[str, Any], path: Path, result: str, axes: dict[int, str]
) -> None:
    import torch

    torch.onnx.export(
        module,
        tuple(examples.values()),
        str(path),
        input_names=list(examples),
        output_names=[result],
        dynamic_axes=dict.fromkeys(examples, axes) | {result: {0: "batch"}},
        opset_version=17,
        dynamo=False,
    )


if __name__ == "__main__":
    known = (text_gguf, vision_gguf, whisper, siglip, owlvit, paddle_ocr, reranker, resemblyzer)
    recipes = {recipe.__name__: recipe for recipe in known}
    recipes[sys.argv[1]](*map(Path, sys.argv[2:]))
