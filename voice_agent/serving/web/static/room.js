// A call in a LiveKit room. It reports the same events as the WebSocket does.

import { request } from "./api.js";

/** A stream breaks off when the agent or the server goes, which the room's own events report. */
function ignoreCutOff(error) {
  if (error.name !== "DataStreamError") throw error;
}

export class RoomLine {
  label = "LiveKit room";
  #room = new LivekitClient.Room({ stopLocalTrackOnUnpublish: false });
  #context = new AudioContext();
  #track;
  #patience;
  #closed = false;

  constructor(emit, { topic, heartbeat_topic, transports }) {
    // With a WebSocket to fall back on, a caller need not wait so long for WebRTC.
    this.#patience = transports.length > 1 ? 6000 : 20_000;
    this.#followState(emit);
    this.#followText(emit, topic);
    this.#room.on(LivekitClient.RoomEvent.DataReceived, (_bytes, _from, _kind, about) => {
      if (about === heartbeat_topic) emit({ type: "heartbeat" });
    });
  }

  async connect() {
    const { server_url, participant_token } = await request("api/token", "{}");
    if (this.#closed) return;
    await this.#room.connect(server_url, participant_token, { peerConnectionTimeout: this.#patience });
    // The server takes seconds to announce a caller who publishes nothing, and until then the agent ignores
    // what they type. So silence stands in for the microphone.
    const silence = new ConstantSourceNode(this.#context, { offset: 0 });
    const { stream } = silence.connect(new MediaStreamAudioDestinationNode(this.#context, { channelCount: 1 }));
    silence.start();
    const options = { source: "microphone", dtx: false, forceStereo: false };
    ({ track: this.#track } = await this.#room.localParticipant.publishTrack(stream.getTracks()[0], options));
  }

  listenTo(track) {
    return this.#track.replaceTrack(track);
  }

  type(text) {
    return this.#room.localParticipant.sendText(text, { topic: "lk.chat" });
  }

  close() {
    this.#closed = true;
    this.#room.disconnect();
    this.#context.close();
  }

  #followState(emit) {
    const { ConnectionState, DisconnectReason, RoomEvent } = LivekitClient;
    const room = this.#room;
    let heard = false;
    const report = () => {
      if (room.state !== ConnectionState.Connected) return;
      const agent = [...room.remoteParticipants.values()].find((participant) => participant.isAgent);
      emit({ type: "state", state: (heard && agent?.attributes["lk.agent.state"]) || "initializing" });
    };
    room
      .on(RoomEvent.Connected, report)
      .on(RoomEvent.Reconnected, report)
      .on(RoomEvent.ParticipantConnected, report)
      .on(RoomEvent.ParticipantDisconnected, report)
      .on(RoomEvent.ParticipantAttributesChanged, report)
      .on(RoomEvent.LocalTrackSubscribed, () => {
        heard = true;
        report();
      })
      .on(RoomEvent.SignalReconnecting, () => emit({ type: "state", state: "reconnecting" }))
      .on(RoomEvent.Reconnecting, () => {
        heard = false;
        emit({ type: "state", state: "reconnecting" });
      })
      .on(RoomEvent.Disconnected, (reason) => {
        if (reason === DisconnectReason.ROOM_DELETED) emit({ type: "closed" });
        // Before there is a track, it is `connect` that fails.
        else if (this.#track) emit({ type: "lost" });
      })
      .on(RoomEvent.TrackSubscribed, (track) => {
        // Each voice, the agent's or a person's, gets an audio element of its own.
        track.attach();
        emit({ type: "voice", stream: new MediaStream([track.mediaStreamTrack]) });
      });
  }

  #followText(emit, topic) {
    const room = this.#room;
    room.registerTextStreamHandler(topic, (reader) => {
      reader.readAll().then((text) => emit(JSON.parse(text)), ignoreCutOff);
    });
    room.registerTextStreamHandler("lk.transcription", async (reader, { identity }) => {
      // The caller's words come whole, again and again. The agent's come once, a few at a time.
      const { attributes } = reader.info;
      const role = identity === room.localParticipant.identity ? "user" : "assistant";
      const line = { type: "line", id: attributes["lk.segment_id"], role, text: "", final: false };
      try {
        for await (const words of reader) {
          line.text += words;
          emit(line);
        }
      } catch (error) {
        ignoreCutOff(error);
      }
      emit({ ...line, final: role === "assistant" || attributes["lk.transcription_final"] === "true" });
    });
  }
}
