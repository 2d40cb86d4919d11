"""What a batch of new text holds that a model did not expect: new subjects, and spikes."""
