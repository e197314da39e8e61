"""What training any extractor needs: examples, their file formats, the loop and the scores."""
