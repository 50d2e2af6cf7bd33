"""Three sizes of everything. The Toeplitz matrices were found by search, and tests verify them."""

from dataclasses import dataclass, replace

from oraclelearn.csc.coding.field import Field
from oraclelearn.csc.coding.reed_solomon import ReedSolomon
from oraclelearn.csc.coding.secret import SecretCode
from oraclelearn.csc.coding.toeplitz import Toeplitz
from oraclelearn.csc.prf import Aes, Feistel, Prf


@dataclass(frozen=True)
class Preset:
    inputs: int  # n
    blocks: int  # t
    cells: int  # K, which is also the p of §4.2 and §6
    cipher: Prf
    code: SecretCode

    @property
    def prf(self) -> Prf:
        return replace(self.cipher, inputs=self.inputs)


_GF16, _INNER_16 = Field(0x13), Toeplitz(4, 5, 16, 0x8D65)
_GF256, _INNER_32 = Field(0x11D), Toeplitz(8, 8, 32, 0x5F5E353F02ED)

PRESETS = {
    "tiny": Preset(16, 2, 8, Feistel(8, 16, 8), SecretCode(ReedSolomon(_GF16, 4, 8), _INNER_16, 2)),
    "small": Preset(32, 8, 1024, Feistel(16, 32, 12), SecretCode(ReedSolomon(_GF16, 8, 16), _INNER_16, 4)),
    "full": Preset(48, 8, 16384, Aes(128, 48), SecretCode(ReedSolomon(_GF256, 32, 128), _INNER_32, 16)),
}
