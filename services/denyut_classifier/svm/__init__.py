"""The linear SVM: the fallback, and a part of every transformer model."""
