// An audio worklet that posts its input as 16-bit PCM, 20 ms at a time. With no input, it posts silence.

const SILENCE = new Float32Array(128);

class Capture extends AudioWorkletProcessor {
  #frame = new Int16Array(Math.round(sampleRate / 50));
  #filled = 0;

  process([[samples = SILENCE]]) {
    for (const sample of samples) {
      this.#frame[this.#filled++] = Math.max(-1, Math.min(1, sample)) * 32767;
      if (this.#filled === this.#frame.length) {
        this.port.postMessage(this.#frame);
        this.#filled = 0;
      }
    }
    return true;
  }
}

registerProcessor("capture", Capture);
