"""Makes warpath's own scenes. Needs only numpy, and writes the same scenes on every run."""
