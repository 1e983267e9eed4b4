"""The paper's 77 candidates: nehr against stock transformers and CTranslate2."""
