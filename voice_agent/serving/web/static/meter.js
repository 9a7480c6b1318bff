// The level meter: one bar for each band of a voice.

const BANDS_HZ = [[1200, 2000], [400, 700], [100, 400], [700, 1200], [2000, 4000]];

export class Meter {
  #context = new AudioContext();
  #sides = {};
  #bars;
  #timer;

  /** `side` says, at each moment, whose voice to show. */
  constructor(element, side) {
    this.#bars = [...element.children];
    this.#timer = setInterval(() => this.#draw(this.#sides[side()]?.analyser), 60);
  }

  follow(side, stream) {
    const analyser = new AnalyserNode(this.#context, { fftSize: 512, smoothingTimeConstant: 0.4, minDecibels: -80 });
    const source = this.#context.createMediaStreamSource(stream);
    source.connect(analyser);
    this.#sides[side] = { source, analyser };
  }

  close() {
    clearInterval(this.#timer);
    this.#context.close();
    this.#draw();
  }

  #draw(analyser) {
    const spectrum = new Uint8Array(256);
    analyser?.getByteFrequencyData(spectrum);
    const bin = (hz) => Math.round((hz * 512) / this.#context.sampleRate);
    BANDS_HZ.forEach(([low, high], index) => {
      const level = Math.max(...spectrum.subarray(bin(low), bin(high) + 1)) / 255;
      this.#bars[index].style.setProperty("--level", level.toFixed(2));
    });
  }
}
